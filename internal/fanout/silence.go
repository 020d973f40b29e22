package fanout

import (
	"errors"
	"net"
	"syscall"
)

// ErrSilent matches the cause of an Unreachable node that did not answer at all, such as one that is off.
// A node that refuses the connection, or accepts it and then hangs, is up.
var ErrSilent = errors.New("the node is silent")

// A silentError keeps its cause's text.
type silentError struct{ error }

func (e silentError) Unwrap() []error { return []error{e.error, ErrSilent} }

// isSilence says whether a TCP connection failed because nothing is at the address.
func isSilence(err error) bool {
	if _, isLookup := errors.AsType[*net.DNSError](err); isLookup {
		return false
	}
	if operation, ok := errors.AsType[*net.OpError](err); !ok || operation.Op != "dial" {
		return false
	}
	return isTimeout(err) || errors.Is(err, syscall.EHOSTUNREACH) || errors.Is(err, syscall.EHOSTDOWN) || errors.Is(err, syscall.ENETUNREACH)
}

// isTimeout takes each form of a dial's timeout. The context and the socket have a timer each for
// the same deadline, and the error is of another type if the socket's fires first.
func isTimeout(err error) bool {
	timeout, ok := errors.AsType[net.Error](err)
	return ok && timeout.Timeout()
}
