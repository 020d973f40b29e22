package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// syncsAtOnce lets a file system put many syncs into one write of its log.
const syncsAtOnce = 32

// Sync makes a file's contents, or a directory's list of names, outlast a power cut.
// A path that is gone or that this user cannot read is no error, nor is a file system that cannot sync a directory.
func Sync(paths ...string) error {
	var syncs errgroup.Group
	syncs.SetLimit(syncsAtOnce)
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		syncs.Go(func() error {
			file, err := os.Open(path)
			if err == nil {
				err = errors.Join(file.Sync(), file.Close())
			}
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) {
				return nil
			}
			return err
		})
	}
	return syncs.Wait()
}

// SyncTree is Sync for what another program has written under dir since a time. It passes over the directories named in skip.
func SyncTree(dir string, since time.Time, skip ...string) error {
	var changed []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return nil
		} else if err != nil {
			return err
		} else if entry.IsDir() && slices.Contains(skip, entry.Name()) {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && (info.IsDir() || info.Mode().IsRegular()) && !info.ModTime().Before(since) {
			changed = append(changed, filepath.Join(dir, name))
		}
		return nil
	})
	return errors.Join(err, Sync(changed...))
}
