package storm

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/insomniacslk/dhcp/dhcpv4"
	"github.com/insomniacslk/dhcp/iana"
)

// Machine is a network card on the switch.
type Machine struct {
	*Switch
	MAC      net.HardwareAddr
	Firmware iana.Arch
	// Waits are how long it waits for an answer after each try, by DHCP and TFTP.
	Waits []time.Duration
	// Repeats counts the requests that it sent again.
	Repeats int
}

// AsLoader gives a DHCP request the options that FreeBSD's loader sends.
func AsLoader(request *dhcpv4.DHCPv4) {
	request.UpdateOption(dhcpv4.OptClassIdentifier("PXEClient"))
	request.UpdateOption(dhcpv4.OptRFC3004UserClass([]string{"FreeBSD"}))
	request.UpdateOption(dhcpv4.OptIPAddressLeaseTime(5 * time.Minute))
	request.UpdateOption(dhcpv4.OptParameterRequestList(dhcpv4.OptionRootPath, dhcpv4.OptionHostName, dhcpv4.OptionSwapServer,
		dhcpv4.OptionRouter, dhcpv4.OptionSubnetMask, dhcpv4.OptionInterfaceMTU, dhcpv4.OptionServerIdentifier))
}

// Lease asks for an address as PXE firmware does.
func (m *Machine) Lease(more ...dhcpv4.Modifier) (*dhcpv4.DHCPv4, error) {
	options := append([]dhcpv4.Modifier{
		dhcpv4.WithOption(dhcpv4.OptClientArch(m.Firmware)),
		dhcpv4.WithRequestedOptions(dhcpv4.OptionHostName, dhcpv4.OptionRootPath),
	}, more...)
	discover, _ := dhcpv4.NewDiscovery(m.MAC, options...)
	offer, err := m.exchange(discover, dhcpv4.MessageTypeOffer)
	if err != nil {
		return nil, err
	}
	request, _ := dhcpv4.NewRequestFromOffer(offer, options...)
	return m.exchange(request, dhcpv4.MessageTypeAck)
}

func (m *Machine) exchange(request *dhcpv4.DHCPv4, want dhcpv4.MessageType) (*dhcpv4.DHCPv4, error) {
	replies := make(chan *dhcpv4.DHCPv4, 8)
	m.waiting.Store(request.TransactionID, replies)
	defer m.waiting.Delete(request.TransactionID)
	request.SetBroadcast()
	for _, wait := range m.Waits {
		if _, err := m.dhcp.WriteTo(request.ToBytes(), &net.UDPAddr{IP: net.IPv4bcast, Port: dhcpv4.ServerPort}); err != nil && !errors.Is(err, os.ErrPermission) {
			return nil, err // a test's filter may drop it on its way out
		}
		again := time.After(wait)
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
		m.Repeats++
	}
	return nil, fmt.Errorf("no DHCP %s", want)
}

func (s *Switch) deliverLeases() {
	for {
		packet := make([]byte, 1500)
		size, _, err := s.dhcp.ReadFrom(packet)
		if err != nil {
			return
		}
		if reply, err := dhcpv4.FromBytes(packet[:size]); err == nil {
			if replies, found := s.waiting.Load(reply.TransactionID); found {
				select {
				case replies.(chan *dhcpv4.DHCPv4) <- reply:
				default:
				}
			}
		}
	}
}

// BlockSize is what firmware asks of TFTP.
const BlockSize = 1456

// Download fetches a lease's boot file by TFTP. It does not use pin/tftp, which cannot choose its own address.
func (m *Machine) Download(lease *dhcpv4.DHCPv4, address netip.Addr, blockSize int) (file []byte, _ error) {
	const readRequest, data, ack, failure, optionsAck = 1, 3, 4, 5, 6
	socket, err := m.listenUDP(netip.AddrPortFrom(address, 0))
	if err != nil {
		return nil, err
	}
	defer func() { _ = socket.Close() }()
	server := netip.AddrPortFrom(addressOf(lease.ServerIPAddr), 69)
	sending := fmt.Appendf([]byte{0, readRequest}, "%s\x00octet\x00blksize\x00%d\x00", lease.BootFileName, blockSize)
	packet := make([]byte, 4+blockSize)
	// next sends the request, or the last acknowledgement, until what follows it comes.
	next := func(kind byte, block uint16) ([]byte, error) {
		for _, wait := range m.Waits {
			_, err := socket.WriteToUDPAddrPort(sending, server)
			for err = errors.Join(err, socket.SetReadDeadline(time.Now().Add(wait))); err == nil; {
				var size int
				var from netip.AddrPort
				switch size, from, err = socket.ReadFromUDPAddrPort(packet); {
				case size < 4 || kind == data && from != server:
				case packet[1] == failure:
					return nil, fmt.Errorf("TFTP: %s", packet[4:size])
				case packet[1] == kind && (kind == optionsAck || bigEndian.Uint16(packet[2:]) == block):
					server, sending = from, bigEndian.AppendUint16([]byte{0, ack}, block)
					return packet[2:size], nil
				}
			}
			if !errors.Is(err, os.ErrDeadlineExceeded) {
				return nil, err
			}
			m.Repeats++
		}
		return nil, errors.New("no answer by TFTP")
	}
	options, err := next(optionsAck, 0)
	if err != nil {
		return nil, err
	}
	if blockSize, err = strconv.Atoi(strings.Trim(strings.TrimPrefix(string(options), "blksize"), "\x00")); err != nil {
		return nil, fmt.Errorf("TFTP's options: %w", err)
	}
	for block := uint16(1); ; block++ {
		numbered, err := next(data, block)
		if err != nil {
			return nil, err
		}
		if file = append(file, numbered[2:]...); len(numbered[2:]) < blockSize {
			_, err := socket.WriteToUDPAddrPort(sending, server)
			return file, err
		}
	}
}

func addressOf(ip net.IP) netip.Addr {
	address, _ := netip.AddrFromSlice(ip.To4())
	return address
}
