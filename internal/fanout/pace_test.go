package fanout

import (
	"io"
	"net"
	"testing"
	"time"
)

// endless is a connection that always has more to read.
type endless struct{ net.Conn }

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestSocketWaitsForAStuckSinkAndForNothingElse(t *testing.T) {
	socket := newPacedSocket(endless{})
	sinkOut, sinkIn := io.Pipe()
	go func() { _ = socket.deliver(sinkIn, []byte("x")) }()
	eventually(t, "the sink is stuck", func() bool { return socket.writing.Load() == 1 })

	done := make(chan struct{})
	go func() {
		_, _ = io.CopyN(io.Discard, socket, 3*maxBacklog)
		close(done)
	}()
	select {
	case <-done:
		t.Fatal("the socket was read on while the sink was stuck")
	case <-time.After(5 * paceCheck):
	}
	// What is read from here on is not output, so no relay will ever account for it.
	must(t, sinkOut.Close())
	select {
	case <-done:
	case <-time.After(loginLimit):
		t.Fatal("the socket still waits")
	}
}
