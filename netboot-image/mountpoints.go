package image

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"muster/internal/state"

	"github.com/google/renameio/v2"
)

const mountPointsFile = "mountpoints"

// MakeMountPoints makes the missing ones of these directories in every image, since
// a node cannot make them on its read-only root. They do not count as changes.
func (s Store) MakeMountPoints(paths []string) error {
	images, err := s.List()
	if err != nil {
		return err
	}
	for _, image := range images {
		if err := s.makeMountPoints(image.Name, paths); err != nil {
			return fmt.Errorf("making mount points in the image %s: %w", image.Name, err)
		}
	}
	return nil
}

func (s Store) makeMountPoints(name string, paths []string) error {
	root, err := os.OpenRoot(filepath.Join(s.directory(name), "root"))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()

	var missing []string
	for _, mountPoint := range paths {
		for dir := path.Clean("/" + mountPoint); dir != "/"; dir = path.Dir(dir) {
			// Any other error means a link to somewhere that only a node can follow.
			if _, err := root.Lstat(dir[1:]); !errors.Is(err, fs.ErrNotExist) {
				break
			}
			missing = append(missing, dir)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	made, err := s.madeMountPoints(name)
	if err != nil {
		return err
	}
	// The note comes first, so that a crash cannot leave a directory unexplained.
	made = slices.Compact(slices.Sorted(slices.Values(append(made, missing...))))
	if err := renameio.WriteFile(filepath.Join(s.directory(name), mountPointsFile), []byte(strings.Join(made, "\n")+"\n"), 0o644); err != nil {
		return err
	}
	for _, dir := range missing {
		if err := errors.Join(root.MkdirAll(dir[1:], 0o755), root.Chmod(dir[1:], 0o755)); err != nil {
			return err
		}
	}
	return nil
}

func (s Store) madeMountPoints(name string) ([]string, error) {
	file := filepath.Join(s.directory(name), mountPointsFile)
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	lines, whole := strings.CutSuffix(string(text), "\n")
	made := strings.Split(lines, "\n")
	if !whole || slices.ContainsFunc(made, func(dir string) bool { return !path.IsAbs(dir) }) {
		return nil, state.Damaged(file, errors.New("it is not a list of paths"), "`muster image diff` shows the site's mount points as changes")
	}
	return made, nil
}
