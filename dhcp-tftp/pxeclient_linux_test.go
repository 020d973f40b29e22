package dhcptftp_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/insomniacslk/dhcp/dhcpv4"
	"github.com/insomniacslk/dhcp/dhcpv4/server4"
	"github.com/insomniacslk/dhcp/iana"
	"github.com/pin/tftp/v3"
	"golang.org/x/sys/unix"

	"muster/lab/labtest"
)

// wire plays many PXE ROMs on the lab's switch.
type wire struct {
	network   string
	socket    net.PacketConn
	blockSize int      // that downloads ask for
	waiting   sync.Map // by transaction id
}

// onSwitch runs work on a thread of its own in the lab's network, so that its sockets can reach nothing else.
func (w *wire) onSwitch(work func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked: the thread ends with the goroutine
		network, err := os.Open(w.network)
		if err == nil {
			err = errors.Join(unix.Setns(int(network.Fd()), unix.CLONE_NEWNET), network.Close())
		}
		if err == nil {
			err = work()
		}
		done <- err
	}()
	return <-done
}

func plugIn(t *testing.T, lab *labtest.Lab) *wire {
	w := &wire{network: lab.OuterNetwork(), blockSize: 1456}
	err := w.onSwitch(func() (err error) {
		w.socket, err = server4.NewIPv4UDPConn("switch", &net.UDPAddr{Port: dhcpv4.ClientPort})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.socket.Close() })
	go func() {
		for {
			packet := make([]byte, 1500)
			size, _, err := w.socket.ReadFrom(packet)
			if err != nil {
				return
			}
			if reply, err := dhcpv4.FromBytes(packet[:size]); err == nil {
				if replies, found := w.waiting.Load(reply.TransactionID); found {
					select {
					case replies.(chan *dhcpv4.DHCPv4) <- reply:
					default:
					}
				}
			}
		}
	}()
	return w
}

func (w *wire) exchange(request *dhcpv4.DHCPv4, want dhcpv4.MessageType) (*dhcpv4.DHCPv4, error) {
	replies := make(chan *dhcpv4.DHCPv4, 8)
	w.waiting.Store(request.TransactionID, replies)
	defer w.waiting.Delete(request.TransactionID)
	request.SetBroadcast()
	for range 40 {
		if _, err := w.socket.WriteTo(request.ToBytes(), &net.UDPAddr{IP: net.IPv4bcast, Port: dhcpv4.ServerPort}); err != nil && !errors.Is(err, unix.EPERM) {
			return nil, err
		}
		again := time.After(time.Second + rand.N(2*time.Second))
		for waiting := true; waiting; {
			select {
			case reply := <-replies:
				if reply.MessageType() == want {
					return reply, nil
				}
			case <-again:
				waiting = false
			}
		}
	}
	return nil, fmt.Errorf("%s got no %s", request.ClientHWAddr, want)
}

func (w *wire) lease(mac string, firmware iana.Arch, more ...dhcpv4.Modifier) (*dhcpv4.DHCPv4, error) {
	address, _ := net.ParseMAC(mac)
	asROM := []dhcpv4.Modifier{
		dhcpv4.WithOption(dhcpv4.OptClientArch(firmware)),
		dhcpv4.WithRequestedOptions(dhcpv4.OptionHostName, dhcpv4.OptionRootPath),
	}
	asROM = append(asROM, more...)
	discover, _ := dhcpv4.NewDiscovery(address, asROM...)
	offer, err := w.exchange(discover, dhcpv4.MessageTypeOffer)
	if err != nil {
		return nil, err
	}
	request, _ := dhcpv4.NewRequestFromOffer(offer, asROM...)
	return w.exchange(request, dhcpv4.MessageTypeAck)
}

// download fetches a lease's boot file in one transfer. The clients share an address, and differ by port.
func (w *wire) download(lease *dhcpv4.DHCPv4) ([]byte, error) {
	var loader bytes.Buffer
	err := w.onSwitch(func() error {
		client, err := tftp.NewClient(lease.ServerIPAddr.String() + ":69")
		if err != nil {
			return err
		}
		client.SetBlockSize(w.blockSize)
		client.SetTimeout(3 * time.Second)
		client.SetRetries(30)
		transfer, err := client.Receive(lease.BootFileName, "octet")
		if err == nil {
			_, err = transfer.WriteTo(&loader)
		}
		return err
	})
	return loader.Bytes(), err
}
