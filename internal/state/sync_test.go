package state_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"muster/internal/state"
)

// An image has such things, and opening a named pipe would wait for ever.
func TestSyncTreeOpensOnlyFilesAndDirectories(t *testing.T) {
	dir := t.TempDir()
	for _, err := range []error{
		syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600),
		os.Symlink("loop", filepath.Join(dir, "loop")),
		os.WriteFile(filepath.Join(dir, "file"), []byte("text"), 0o600),
		state.SyncTree(dir, time.Time{}),
		state.SyncTree(filepath.Join(dir, "absent"), time.Time{}),
	} {
		if err != nil {
			t.Error(err)
		}
	}
	if err := state.Sync(filepath.Join(dir, "loop")); err == nil {
		t.Error("a path that cannot be opened passed for synced")
	}
}
