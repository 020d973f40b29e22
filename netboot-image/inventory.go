package image

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"muster/internal/state"

	"golang.org/x/sync/errgroup"
)

const inventoryFile = "inventory"

// entry is what matters about one file of an image. Its time does not.
type entry struct {
	path     string // as a node sees it
	kind     string
	mode     uint32
	uid, gid uint32
	content  string // a file's SHA-256, or a symbolic link's target
	sameAs   string // an earlier hard link to this file
}

const entryFormat = "%q %s %o %d %d %q %q\n"

// inventory lists a tree's files, in the order of a walk.
type inventory []*entry

// takeInventory reads every file under root, and also gives their total size.
func takeInventory(root string) (files inventory, size int64, err error) {
	var hashing errgroup.Group
	hashing.SetLimit(runtime.NumCPU())
	firstLinks := map[uint64]*entry{}
	laterLinks := map[*entry]*entry{}
	err = filepath.Walk(root, func(file string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		stat := info.Sys().(*syscall.Stat_t)
		e := &entry{path: filepath.Join("/", file[len(root):]), mode: uint32(stat.Mode) & 0o7777, uid: stat.Uid, gid: stat.Gid}
		files = append(files, e)
		switch info.Mode().Type() {
		case fs.ModeDir:
			e.kind = "folder" // stored in every inventory, and part of each image's digest
		case fs.ModeSymlink:
			e.kind, e.mode = "link", 0
			e.content, err = os.Readlink(file)
		case 0:
			e.kind = "file"
			if first := firstLinks[stat.Ino]; first != nil {
				laterLinks[e] = first
				break
			}
			if stat.Nlink > 1 {
				firstLinks[stat.Ino] = e
			}
			size += info.Size()
			hashing.Go(func() (err error) {
				e.content, err = hashFile(file)
				return err
			})
		default:
			e.kind = "special"
		}
		return err
	})
	err = errors.Join(err, hashing.Wait())
	for later, first := range laterLinks {
		later.content, later.sameAs = first.content, first.path
	}
	return files, size, err
}

func hashFile(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), errors.Join(err, file.Close())
}

func (files inventory) text() []byte {
	var text []byte
	for _, e := range files {
		text = fmt.Appendf(text, entryFormat, e.path, e.kind, e.mode, e.uid, e.gid, e.content, e.sameAs)
	}
	return text
}

func (files inventory) digest() string { return fmt.Sprintf("%x", sha256.Sum256(files.text())) }

func (files inventory) without(paths ...string) inventory {
	return slices.DeleteFunc(slices.Clone(files), func(e *entry) bool { return slices.Contains(paths, e.path) })
}

// readInventory checks the file against the image's digest, which finds one that is cut at the end of a line.
func readInventory(name, digest string) (inventory, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var files inventory
	for line := range strings.Lines(string(text)) {
		e := &entry{}
		if _, err := fmt.Sscanf(line, entryFormat, &e.path, &e.kind, &e.mode, &e.uid, &e.gid, &e.content, &e.sameAs); err != nil {
			return nil, state.Damaged(name, fmt.Errorf("line %d: %w", len(files)+1, err), "")
		}
		files = append(files, e)
	}
	if files.without(nameFile, etcArchive).digest() != digest {
		return nil, state.Damaged(name, errors.New("it does not match the image's digest"), "")
	}
	return files, nil
}

// digestDirectory sums up the names and contents in a directory of inputs. Owners and
// modes vary from one checkout to the next, and the inventory shows their effect.
func digestDirectory(dir string) (string, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	files, _, err := takeInventory(dir)
	for _, e := range files {
		e.mode, e.uid, e.gid = 0, 0, 0
	}
	return files.digest(), err
}
