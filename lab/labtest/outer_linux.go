package labtest

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// inNetwork runs open on a thread in a network namespace. A socket stays in the namespace in which it was made.
func inNetwork(namespace string, open func() error) error {
	file, err := os.Open(namespace)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // and never unlocked, so that the thread ends here
		err := unix.Setns(int(file.Fd()), unix.CLONE_NEWNET)
		if err == nil {
			err = open()
		}
		done <- err
	}()
	return <-done
}
