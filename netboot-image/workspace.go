package image

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

const workspacePrefix = ".work-"

// workspace is a hidden directory of the store, for an image that is being built or removed.
// It is locked while in use, so one that is not was left by a crash.
type workspace struct {
	dir string
	// lock is an open file, not a flock.Flock, so that the builder can inherit
	// it and keep its directory if muster is killed first.
	lock *os.File
}

func lockWorkspace(dir string) (*workspace, error) {
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &workspace{dir, lock}, nil
}

// newWorkspace makes a workspace, after clearing away abandoned ones.
func (s Store) newWorkspace() (*workspace, error) {
	if err := os.MkdirAll(s.Dir, 0o755); err != nil {
		return nil, err
	}
	unlock, err := s.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()

	entries, err := os.ReadDir(s.Dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), workspacePrefix) {
			continue
		}
		if abandoned, err := lockWorkspace(s.directory(entry.Name())); err == nil {
			if err := abandoned.discard(); err != nil {
				return nil, err
			}
		}
	}
	dir, err := os.MkdirTemp(s.Dir, workspacePrefix)
	if err != nil {
		return nil, err
	}
	return lockWorkspace(dir)
}

func (s Store) lock() (unlock func(), err error) {
	lock := flock.New(filepath.Join(s.Dir, ".lock"))
	return func() { _ = lock.Unlock() }, lock.Lock()
}

func (w *workspace) discard() error {
	return errors.Join(os.RemoveAll(w.dir), w.lock.Close())
}
