package state

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// ReplaceFile leaves path fully old or fully new. The caller holds the lock that guards it.
func ReplaceFile(path string, data []byte, mode fs.FileMode, options ...renameio.Option) error {
	dir := filepath.Dir(path)
	// A writer that was killed left its temporary file: the name, then a long random number.
	leftovers, _ := filepath.Glob(filepath.Join(dir, "."+filepath.Base(path)+"[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]*"))
	for _, leftover := range leftovers {
		_ = os.Remove(leftover)
	}
	file, err := renameio.NewPendingFile(path, append(options, renameio.WithTempDir(dir), renameio.WithStaticPermissions(mode))...)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	defer func() { _ = file.Cleanup() }()
	if _, err = file.Write(data); err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
