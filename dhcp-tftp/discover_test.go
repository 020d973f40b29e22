package dhcptftp

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"muster/racks"
)

const newYearsLog = `Dec 31 09:00:00 dnsmasq-dhcp[7]: DHCPDISCOVER(em0) 02:00:00:00:00:01 no address available
Dec 31 09:00:00 dnsmasq-dhcp[7]: DHCPDISCOVER(em0) 02:00:00:00:00:08 no address available
Dec 31 23:59:58 dnsmasq-dhcp[7]: DHCPDISCOVER(em0) 02:00:00:00:00:03 no address available
Dec 31 23:59:58 dnsmasq-dhcp[7]: DHCPDISCOVER(em0) 192.168.0.9 02:00:00:00:00:02 
Dec 31 23:59:58 dnsmasq-dhcp[7]: DHCPOFFER(em0) 10.5.255.7 02:00:00:00:00:02 
Jan  1 00:00:01 dnsmasq-dhcp[7]: DHCPDISCOVER(em0) 02:00:00:00:00:01 no address available
Jan  1 00:00:02 dnsmasq-dhcp[7]: DHCPDISCOVER(em0) 02:00:00:00:00:03 no address available
Jan  1 00:00:03 dnsmasq-dhcp[7]: DHCPDISCOVER(em0) 02:00:00:00:00:0a no address available
Jan  1 00:00:04 dnsmasq-dhcp[7]: DHCPREQUEST(em0) 10.5.1.4 02:00:00:00:00:04 
Jan  1 00:00:04 dnsmasq-dhcp[7]: DHCPACK(em0) 10.5.1.4 02:00:00:00:00:04 r01n04
Jan  1 00:00:04 dnsmasq-dhcp[7]: DHCPACK(em0) 10.5.254.4 02:00:00:00:00:03 
Jan  1 00:00:05 dnsmasq-tftp[7]: file x]: DHCPDISCOVER(em0) 02:00:00:00:00:05 not found
Jan  1 00:00:06 dnsmasq-dhcp[7]: DHCP, static leases only on 10.5.0.0, lease time infinite
Jan  1 00:00:07 dnsmasq-dhcp[7]: DHCPDISCOVER(em0) 02:00:00:0`

// 01 was on before, 08 is long silent, 0a has joined the site, 03 was served from a former pool, and 04 is a node's old board.
func TestUnknownMACsComeInTheOrderOfPoweringOn(t *testing.T) {
	site := &racks.Site{Nodes: []*racks.Node{{MAC: racks.MAC{2, 0, 0, 0, 0, 10}}}}
	site.Network.Pool = racks.Pool{First: netip.MustParseAddr("10.5.255.1"), Last: netip.MustParseAddr("10.5.255.9")}
	now := time.Date(2027, 1, 1, 0, 1, 0, 0, time.UTC)
	unknownMACs, err := readUnknownMACs(strings.NewReader(newYearsLog), site, now.Add(-time.Hour), now)
	got := ""
	for _, s := range unknownMACs {
		got += fmt.Sprintln(s.MAC[15:], s.First.Format(time.DateTime), s.Requests, s.Address)
	}
	want := "03 2026-12-31 23:59:58 2 invalid IP\n02 2026-12-31 23:59:58 1 10.5.255.7\n01 2027-01-01 00:00:01 1 invalid IP\n"
	if err != nil || got != want {
		t.Errorf("%v\n%s", err, got)
	}
}
