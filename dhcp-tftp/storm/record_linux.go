package storm

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// Record gives the calls that a node makes while boot runs.
func (s *Switch) Record(node netip.Addr, boot func() error) (Boot, error) {
	socket := -1
	defer func() { _ = unix.Close(socket) }()
	err := s.Within(func() error {
		port, err := net.InterfaceByName(bridge)
		if err != nil {
			return err
		}
		if socket, err = unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_CLOEXEC, 0); err != nil {
			return err
		}
		const everyProtocol = unix.ETH_P_ALL << 8 // in network order
		return errors.Join(enlargeBuffer(socket),
			unix.SetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &unix.Timeval{Usec: 100_000}),
			unix.SetsockoptPacketMreq(socket, unix.SOL_PACKET, unix.PACKET_ADD_MEMBERSHIP, &unix.PacketMreq{Ifindex: int32(port.Index), Type: unix.PACKET_MR_PROMISC}),
			unix.Bind(socket, &unix.SockaddrLinklayer{Protocol: everyProtocol, Ifindex: port.Index}))
	})
	if err != nil {
		return Boot{}, err
	}

	frames, decoded := newDecoder(node), make(chan error)
	var ended atomic.Bool
	go func() { decoded <- frames.receive(socket, &ended) }()
	err = boot()
	ended.Store(true)
	if err := errors.Join(err, <-decoded); err != nil {
		return Boot{}, err
	}
	counts, err := unix.GetsockoptTpacketStats(socket, unix.SOL_PACKET, unix.PACKET_STATISTICS)
	if err != nil {
		return Boot{}, err
	} else if counts.Drops > 0 {
		return Boot{}, fmt.Errorf("the recording lacks %d frames", counts.Drops)
	}
	return frames.finish()
}

// receive goes on after the end until it has caught up.
func (d *decoder) receive(socket int, ended *atomic.Bool) error {
	frame := make([]byte, 1<<17)
	for {
		flags := 0
		if ended.Load() {
			flags = unix.MSG_DONTWAIT
		}
		size, _, err := unix.Recvfrom(socket, frame, flags)
		if err == nil {
			err = d.frame(frame[:size])
		} else if errors.Is(err, unix.EAGAIN) && flags != 0 {
			return nil
		}
		if err != nil && !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
