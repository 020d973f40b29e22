package history

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// loginName gives who logged in to this session, which su does not change.
func loginName() string {
	var name [64]byte
	_, _, _ = unix.Syscall(unix.SYS_GETLOGIN, uintptr(unsafe.Pointer(&name[0])), uintptr(len(name)), 0) // a failure leaves it empty
	return unix.ByteSliceToString(name[:])
}
