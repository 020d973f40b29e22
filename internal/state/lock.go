package state

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// A lock is on a directory. It ends with the process, and leaves no file. The first release took the same locks.
func dirLock(dir string) (lock *flock.Flock, unlock func()) {
	lock = flock.New(dir, flock.SetFlag(os.O_RDONLY))
	return lock, func() { _ = lock.Close() }
}

// LockDir waits for the lock on a directory.
func LockDir(dir string) (unlock func(), err error) {
	lock, unlock := dirLock(dir)
	return unlock, lock.Lock()
}

// MakeAndLockDir is LockDir for a directory that may not be there yet.
func MakeAndLockDir(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	return LockDir(dir)
}

// IfUnlocked runs do, and keeps out whoever would lock the directory meanwhile. If someone has the lock, it says so instead.
// If there is no directory, nothing is locked and there is nothing to do.
func IfUnlocked(dir string, do func() error) (locked bool, err error) {
	lock, unlock := dirLock(dir)
	defer unlock()
	if free, err := lock.TryRLock(); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if !free {
		return err == nil, err
	}
	return false, do()
}

// ErrLocked says that another command has the lock.
var ErrLocked = errors.New("locked")

// TryLockDir is LockDir, but fails with ErrLocked rather than wait.
func TryLockDir(dir string) (unlock func(), err error) {
	lock, unlock := dirLock(dir)
	if free, err := lock.TryLock(); !free {
		unlock()
		return nil, cmp.Or(err, ErrLocked)
	}
	return unlock, nil
}
