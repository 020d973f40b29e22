package portal

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// roots are the directories whose files the portal may read and write. The first is the home directory.
type roots []string

// absolute reads a path as a user types it: from the home directory unless it starts with a slash.
func (r roots) absolute(typed string) string {
	if typed == "~" || strings.HasPrefix(typed, "~/") {
		typed = "." + typed[1:]
	}
	if filepath.IsAbs(typed) {
		return filepath.Clean(typed)
	}
	return filepath.Join(r[0], typed)
}

// find gives the root that holds the path, which the caller closes, and the path's name in it.
// Links are resolved first, since os.Root refuses an absolute one even if it stays inside.
// It is os.Root that stops a link which is changed after that.
func (r roots) find(path string) (root *os.Root, name string, err error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, "", err
	}
	for _, dir := range r {
		if dir, err = filepath.EvalSymlinks(dir); err != nil {
			continue
		}
		if name, err = filepath.Rel(dir, target); err == nil && filepath.IsLocal(name) {
			root, err = os.OpenRoot(dir)
			return root, name, err
		}
	}
	return nil, "", refuse(http.StatusForbidden, "%s is outside your home directory, or is a link that leads out of it; "+
		"to see another directory, start the portal with --dir DIRECTORY", path)
}

// openDir gives a directory as a root of its own.
func (r roots) openDir(path string) (*os.Root, error) {
	root, name, err := r.find(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	if info, err := root.Stat(name); err == nil && !info.IsDir() {
		return nil, refuse(http.StatusBadRequest, "%s is not a directory", path)
	}
	return root.OpenRoot(name)
}

// open opens a regular file for reading.
func (r roots) open(path string) (*os.File, fs.FileInfo, error) {
	root, name, err := r.find(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = root.Close() }()
	return openRegular(root, name)
}

// openRegular looks before it opens, since even that wakes a FIFO's writer. It also does not wait, in case the file has just become one.
func openRegular(root *os.Root, name string) (*os.File, fs.FileInfo, error) {
	irregular := refuse(http.StatusForbidden, "%s is not a regular file", filepath.Join(root.Name(), name))
	if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, nil, irregular
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, nil, irregular
	}
	return file, info, nil
}
