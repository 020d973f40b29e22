package dhcptftp_test

import (
	"math/rand/v2"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/insomniacslk/dhcp/dhcpv4"
	"github.com/insomniacslk/dhcp/iana"

	"muster/dhcp-tftp/storm"
	"muster/lab/labtest"
)

// wire plays many PXE ROMs on the lab's switch.
type wire struct {
	*storm.Switch
	blockSize int // that downloads ask for
}

func plugIn(t *testing.T, lab *labtest.Lab) *wire {
	network, err := storm.Open(lab.OuterNetwork())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = network.Close() })
	return &wire{network, storm.BlockSize}
}

// patientMachine tries sooner and more often than firmware does, so that loss neither slows a test nor fails it.
func (w *wire) patientMachine() *storm.Machine {
	machine := &storm.Machine{Switch: w.Switch}
	for range 40 {
		machine.Waits = append(machine.Waits, time.Second+rand.N(2*time.Second))
	}
	return machine
}

func (w *wire) lease(mac string, firmware iana.Arch, more ...dhcpv4.Modifier) (*dhcpv4.DHCPv4, error) {
	machine := w.patientMachine()
	machine.MAC, _ = net.ParseMAC(mac)
	machine.Firmware = firmware
	return machine.Lease(more...)
}

// download fetches a lease's boot file. The clients share an address, and differ by port.
func (w *wire) download(lease *dhcpv4.DHCPv4) ([]byte, error) {
	return w.patientMachine().Download(lease, netip.IPv4Unspecified(), w.blockSize)
}
