package storm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/insomniacslk/dhcp/dhcpv4"
	"github.com/insomniacslk/dhcp/iana"

	"muster/dhcp-tftp/nfs3"
)

// The timers of a real boot.
var (
	// DHCP's, which each machine varies by a second (RFC 2131). Firmware's for TFTP differ by maker; these stand for them too.
	firmwareWaits = seconds(4, 8, 16, 32)
	// sendrecv() in stand/libsa/net.c waits 2 s more each time, for 300 s in all.
	loaderWaits = seconds(2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 28)
	// mount_nfs asks rpcbind through libc, whose clnt_dg sends again after 15 s, for a minute.
	libcWaits = seconds(15, 30, 15)
	// The kernel never sends a call twice on one connection. If it loses that, it makes another after a second (sys/rpc/clnt_rc.c).
	reconnectPause = time.Second
)

func seconds(counts ...time.Duration) []time.Duration {
	for i := range counts {
		counts[i] *= time.Second
	}
	return counts
}

// Stage is a part of a boot.
type Stage int

// The stages, in order. The loader's includes its own DHCP request.
const (
	DHCP Stage = iota
	TFTP
	Loader
	Kernel
	Stages
)

func (s Stage) String() string { return [...]string{"DHCP", "TFTP", "loader", "kernel"}[s] }

// Node is one of the site's. The lab's outer namespace must have its address.
type Node struct {
	MAC     net.HardwareAddr
	Address netip.Addr
}

// Outcome is how one node's boot went.
type Outcome struct {
	Ended   [Stages]time.Duration // from the storm's start
	Repeats [Stages]int           // requests that were sent again
	Err     error
}

// Total gives the time at which the last node ended each stage, and the repeats of all.
func Total(outcomes []Outcome) (total Outcome) {
	for _, outcome := range outcomes {
		for stage := range Stages {
			total.Ended[stage] = max(total.Ended[stage], outcome.Ended[stage])
			total.Repeats[stage] += outcome.Repeats[stage]
		}
	}
	return total
}

// Replay has all the nodes start within a second, as UEFI machines whose loader must be the given one.
// Each sends the recorded calls from its own address, one at a time and with no pause, and checks the replies.
// As real nodes do, they keep their mounts' connections, until the last has ended or ctx has.
func (s *Switch) Replay(ctx context.Context, boot Boot, loader []byte, nodes []Node) ([]Outcome, error) {
	ports, err := s.findPorts(boot, nodes[0].Address)
	if err != nil {
		return nil, err
	}
	outcomes, started := make([]Outcome, len(nodes)), time.Now()
	var all sync.WaitGroup
	for i, node := range nodes {
		c := &client{
			Machine: Machine{Switch: s, MAC: node.MAC, Firmware: iana.EFI_X86_64}, address: node.Address,
			ports: ports, sockets: map[Socket]net.Conn{}, xid: rand.Uint32(), buffer: make([]byte, 1<<16),
		}
		defer c.closeAll()
		all.Go(func() { outcomes[i] = c.boot(ctx, boot, loader, started) })
	}
	all.Wait()
	return outcomes, nil
}

type listener struct {
	server            netip.Addr
	program, protocol uint32
}

// findPorts is needed since mountd has other ports after each start.
func (s *Switch) findPorts(boot Boot, from netip.Addr) (map[listener]uint16, error) {
	ports := map[listener]uint16{}
	for _, call := range boot.Calls {
		wanted := listener{call.Server, call.Program, call.Protocol}
		if call.Program == nfs3.Portmap {
			ports[wanted] = nfs3.PortmapPort
		} else if ports[wanted] == 0 {
			err := s.Within(func() error {
				rpcbind, err := nfs3.Dial(from, call.Server)
				if err != nil {
					return err
				}
				ports[wanted], err = rpcbind.Port(call.Program, call.Protocol)
				return errors.Join(err, rpcbind.Close())
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return ports, nil
}

type client struct {
	Machine
	address         netip.Addr
	ports           map[listener]uint16
	sockets         map[Socket]net.Conn
	xid             uint32
	request, buffer []byte
}

func (c *client) boot(ctx context.Context, boot Boot, loader []byte, started time.Time) (outcome Outcome) {
	var lease *dhcpv4.DHCPv4
	takeLease := func(more ...dhcpv4.Modifier) (err error) {
		if lease, err = c.Lease(more...); err == nil && addressOf(lease.YourIPAddr) != c.address {
			err = errors.New("the lease is for another address")
		}
		return err
	}
	kernelStart := boot.LoaderCalls()
	for stage, run := range [Stages]func() error{
		DHCP: func() error {
			time.Sleep(rand.N(time.Second))
			for _, wait := range firmwareWaits {
				c.Waits = append(c.Waits, wait-time.Second+rand.N(2*time.Second))
			}
			return takeLease()
		},
		TFTP: func() error {
			file, err := c.Download(lease, c.address, BlockSize)
			if err == nil && !bytes.Equal(file, loader) {
				err = errors.New("the loader is not the image's")
			}
			return err
		},
		Loader: func() error {
			c.Waits = loaderWaits
			if err := takeLease(AsLoader); err != nil {
				return err
			}
			return c.replay(ctx, boot.Calls[:kernelStart])
		},
		Kernel: func() error {
			c.Waits = libcWaits
			return c.replay(ctx, boot.Calls[kernelStart:])
		},
	} {
		err := run()
		outcome.Ended[stage], outcome.Repeats[stage], c.Repeats = time.Since(started), c.Repeats, 0
		if err != nil {
			outcome.Err = fmt.Errorf("%s: %w", Stage(stage), err)
			break
		}
	}
	return outcome
}

var errTimeIsUp = errors.New("it had not booted when the time was up")

func (c *client) replay(ctx context.Context, calls []Call) error {
	for _, call := range calls {
		if ctx.Err() != nil {
			return errTimeIsUp
		}
		c.xid++
		c.request = bigEndian.AppendUint32(c.request[:0], lastFragment|uint32(len(call.Message)))
		c.request = append(bigEndian.AppendUint32(c.request, c.xid), call.Message[4:]...)
		send := c.sendByUDP
		if call.Protocol == syscall.IPPROTO_TCP {
			send = c.sendByTCP
		}
		reply, err := send(ctx, call.Socket, netip.AddrPortFrom(call.Server, c.ports[listener{call.Server, call.Program, call.Protocol}]))
		if err != nil {
			return err
		}
		if answer, err := answerIn(reply, call.Procedure); err != nil {
			return err
		} else if answer != call.Answer {
			return fmt.Errorf("the reply to %+v has %+v, and the recorded one %+v", call.Procedure, answer, call.Answer)
		}
		if call.Closes {
			c.close(call.Socket)
		}
	}
	return nil
}

func (c *client) sendByUDP(_ context.Context, from Socket, to netip.AddrPort) ([]byte, error) {
	if c.sockets[from] == nil {
		socket, err := c.listenUDP(netip.AddrPortFrom(c.address, from.Port))
		if err != nil {
			return nil, err
		}
		c.sockets[from] = socket
	}
	reply, repeats, err := nfs3.Exchange(c.sockets[from].(*net.UDPConn), to, c.request[4:], c.buffer, c.Waits)
	c.Repeats += repeats
	return reply, err
}

func (c *client) sendByTCP(ctx context.Context, from Socket, to netip.AddrPort) ([]byte, error) {
	for ; ctx.Err() == nil; time.Sleep(reconnectPause) {
		if c.sockets[from] != nil || c.connect(ctx, from, to) == nil {
			if reply, err := c.exchangeOn(c.sockets[from]); err == nil {
				return reply, nil
			}
			c.close(from)
		}
		c.Repeats++
	}
	return nil, errTimeIsUp
}

func (c *client) connect(ctx context.Context, from Socket, to netip.AddrPort) error {
	return c.Within(func() error {
		dialer := net.Dialer{LocalAddr: net.TCPAddrFromAddrPort(netip.AddrPortFrom(c.address, from.Port))}
		connection, err := dialer.DialContext(ctx, "tcp4", to.String())
		if err != nil {
			return err
		}
		c.sockets[from] = connection
		deadline, _ := ctx.Deadline()
		// With no TIME_WAIT, the next replay can use the same port.
		return errors.Join(connection.SetDeadline(deadline), connection.(*net.TCPConn).SetLinger(0))
	})
}

func (c *client) exchangeOn(connection net.Conn) ([]byte, error) {
	_, errWrite := connection.Write(c.request)
	received, err := io.ReadAtLeast(connection, c.buffer, 4)
	if err := cmp.Or(errWrite, err); err != nil {
		return nil, err
	}
	end := 4 + int(bigEndian.Uint32(c.buffer)&^lastFragment)
	if end > len(c.buffer) {
		c.buffer = slices.Grow(c.buffer, end)[:end]
	}
	_, err = io.ReadFull(connection, c.buffer[min(received, end):end])
	return c.buffer[4:end], err
}

func (c *client) close(socket Socket) {
	_ = c.sockets[socket].Close()
	delete(c.sockets, socket)
}

func (c *client) closeAll() {
	for socket := range c.sockets {
		c.close(socket)
	}
}
