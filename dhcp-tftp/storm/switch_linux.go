package storm

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"runtime"
	"sync"

	"github.com/insomniacslk/dhcp/dhcpv4"
	"github.com/insomniacslk/dhcp/dhcpv4/server4"
	"golang.org/x/sys/unix"
)

// bridge is the switch's name in a lab's outer namespace.
const bridge = "switch"

// Switch plays many machines on a lab's switch. All its sockets are in the lab's network, and can reach nothing else.
type Switch struct {
	network *os.File
	dhcp    net.PacketConn
	waiting sync.Map // for a DHCP reply, by transaction id
}

// Open takes the file of a lab's outer network namespace.
func Open(namespace string) (s *Switch, err error) {
	s = &Switch{}
	if s.network, err = os.Open(namespace); err != nil {
		return nil, err
	}
	err = s.Within(func() error {
		socket, err := server4.NewIPv4UDPConn(bridge, &net.UDPAddr{Port: dhcpv4.ClientPort})
		if err != nil {
			return err
		}
		s.dhcp = socket
		raw, err := socket.SyscallConn()
		if err != nil {
			return err
		}
		return errors.Join(raw.Control(func(fd uintptr) { err = enlargeBuffer(int(fd)) }), err)
	})
	if err != nil {
		return nil, errors.Join(err, s.network.Close())
	}
	go s.deliverLeases()
	return s, nil
}

// Close closes the sockets.
func (s *Switch) Close() error { return errors.Join(s.dhcp.Close(), s.network.Close()) }

// Within runs open in the lab's network. A socket stays in the namespace in which it was made.
func (s *Switch) Within(open func() error) error {
	runtime.LockOSThread()
	home, err := os.Open("/proc/thread-self/ns/net")
	if err != nil {
		runtime.UnlockOSThread()
		return err
	}
	defer func() { _ = home.Close() }()
	if err = unix.Setns(int(s.network.Fd()), unix.CLONE_NEWNET); err == nil {
		err = open()
	}
	if stuck := unix.Setns(int(home.Fd()), unix.CLONE_NEWNET); stuck != nil {
		return stuck // and the thread, still locked, ends with its goroutine
	}
	runtime.UnlockOSThread()
	return err
}

func (s *Switch) listenUDP(from netip.AddrPort) (socket *net.UDPConn, err error) {
	err = s.Within(func() (err error) {
		socket, err = net.ListenUDP("udp4", net.UDPAddrFromAddrPort(from))
		return err
	})
	return socket, err
}

// enlargeBuffer is for a socket that receives for many machines, so that what is lost is lost at the head.
func enlargeBuffer(socket int) error {
	return unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, 64<<20)
}
