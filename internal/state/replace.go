package state

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// ReplaceFile leaves path fully old or fully new; once it returns, new even after a power cut. The caller holds the lock that guards it.
func ReplaceFile(path string, data []byte, mode fs.FileMode, options ...renameio.Option) error {
	if err := SwapFile(path, data, mode, DefaultGroup, options...); err != nil {
		return err
	}
	return Sync(filepath.Dir(path))
}

// DefaultGroup leaves a new file the group that the system gives it.
const DefaultGroup = -1

// SwapFile is ReplaceFile for one of many files: the caller calls Sync on their directories afterwards.
func SwapFile(path string, data []byte, mode fs.FileMode, gid int, options ...renameio.Option) error {
	dir := filepath.Dir(path)
	removeLeftovers(path)
	file, err := renameio.NewPendingFile(path, append(options, renameio.WithTempDir(dir), renameio.WithStaticPermissions(mode))...)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	defer func() { _ = file.Cleanup() }()
	if _, err = file.Write(data); err == nil && gid != DefaultGroup {
		err = file.Chown(-1, gid)
	}
	if err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// removeLeftovers deletes the temporary files of writers that were killed: a dot, the name, and a long random number.
// It only reads the names, since the directory may hold a thousand files.
func removeLeftovers(path string) {
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return // the write reports it
	}
	defer func() { _ = dir.Close() }()
	names, _ := dir.Readdirnames(-1)
	prefix := "." + filepath.Base(path)
	for _, name := range names {
		if number, ours := strings.CutPrefix(name, prefix); ours && len(number) >= 9 && strings.Trim(number, "0123456789") == "" {
			_ = os.Remove(filepath.Join(dir.Name(), name))
		}
	}
}
