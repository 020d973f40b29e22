package fanout

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// relaySize is more than a packet, so that a short read means that no more is waiting.
	relaySize  = 40 << 10
	maxBacklog = 64 << 10
	// paceCheck is how often a waiting socket makes sure that there is output to wait for.
	paceCheck = 100 * time.Millisecond
)

var relayBuffers = sync.Pool{New: func() any { return new([relaySize]byte) }}

// A pacedSocket is read no faster than its node's output reaches the sink. That leaves
// a backlog on the node, where the library would take in 2 MB of it for each connection.
type pacedSocket struct {
	net.Conn
	backlog atomic.Int64 // bytes read and not yet relayed; too high by the protocol's own
	writing atomic.Int32 // relays that are waiting for the sink
	relayed chan struct{}
	unpaced atomic.Bool
}

func newPacedSocket(conn net.Conn) *pacedSocket {
	return &pacedSocket{Conn: conn, relayed: make(chan struct{}, 1)}
}

func (s *pacedSocket) Read(p []byte) (int, error) {
	for s.backlog.Load() > maxBacklog && !s.unpaced.Load() {
		select {
		case <-s.relayed:
		case <-time.After(paceCheck):
			if s.writing.Load() == 0 {
				s.backlog.Store(0)
			}
		}
	}
	n, err := s.Conn.Read(p)
	s.backlog.Add(int64(n))
	return n, err
}

// stopPacing lets the node's replies through, however slow the sink is.
func (s *pacedSocket) stopPacing() { s.unpaced.Store(true) }

// relay copies one of the command's streams and closes to. It calls abort if to fails.
func (s *pacedSocket) relay(to io.WriteCloser, from io.Reader, abort func()) error {
	buffer := relayBuffers.Get().(*[relaySize]byte)
	defer relayBuffers.Put(buffer)
	for {
		n, readErr := from.Read(buffer[:])
		if n > 0 {
			if err := s.deliver(to, buffer[:n]); err != nil {
				abort()
				_ = to.Close()
				return err
			}
		}
		if readErr != nil {
			return to.Close()
		}
	}
}

func (s *pacedSocket) deliver(to io.Writer, data []byte) error {
	if len(data) < relaySize {
		s.backlog.Store(int64(len(data)))
	}
	s.writing.Add(1)
	_, err := to.Write(data)
	s.writing.Add(-1)
	s.backlog.Add(-int64(len(data)))
	select {
	case s.relayed <- struct{}{}:
	default:
	}
	return err
}
