// Package dhcptftp renders what a node boots from: dnsmasq's DHCP, TFTP and DNS, and the NFS exports.
package dhcptftp

import (
	"bytes"
	"context"
	_ "embed"
	"net/netip"
	"os"

	"golang.org/x/net/dns/dnsmessage"

	"muster/internal/command"
	"muster/internal/platform"
	"muster/internal/service"
	"muster/racks"
)

// LogFile is dnsmasq's log, which shows unknown MACs and how far a boot got.
const LogFile = platform.DnsmasqLog

//go:embed dnsmasq.conf.tmpl
var dnsmasqTemplate string

// dnsmasq is the head's DHCP, TFTP and DNS server.
func dnsmasq(site *racks.Site) (service.Service, error) {
	roots, err := rootsOf(site)
	if err != nil {
		return service.Service{}, err
	}
	leases := []byte(service.Banner)
	for _, node := range site.Nodes {
		leases = append(leases, leaseLine(node)...)
	}
	settings := struct {
		*racks.Site
		Log                       string
		LeaseLimit, TransferLimit int
		MTU, LoaderOption         int
		Roots                     []*root
		Link                      service.Link
	}{
		Site: site, Log: LogFile, LeaseLimit: 2 * racks.MaxNodes, TransferLimit: transferLimit,
		MTU: service.EthernetMTU, LoaderOption: service.LoaderOption, Roots: roots, Link: service.HeadLink(site),
	}
	config := site.Platform.Dnsmasq.Config
	return service.Service{
		Files: append(service.KeepResolver(site), []service.File{
			{Path: site.State.DNSHosts(), Data: site.HostLines(), OnChange: service.Reload},
			{Path: site.State.DHCPHosts(), Data: leases, OnChange: service.Reload, NeedsRestart: dropsLease},
			{Path: config, Data: service.RenderConfig(dnsmasqTemplate, settings), OnChange: service.Restart},
		}...),
		Check: func(ctx context.Context, staged func(string) string) error {
			_, err := command.Run(ctx, "dnsmasq", "--test", "--conf-file="+staged(config))
			return err
		},
		Prepare: func(context.Context) error { return os.MkdirAll(site.State.Images(), 0o755) },
		Daemons: []string{site.Platform.Dnsmasq.Name},
		Unit:    dnsmasqUnitLimits,
		Alive:   service.Listening(site.Network.Head, 53),
		Answers: service.Answers("dnsmasq", "udp", netip.AddrPortFrom(site.Network.Head, 53), versionQuestion()),
	}, nil
}

// leaseLine has both of a node's MACs, since only then does dnsmasq take the address from one to give it to the other.
func leaseLine(node *racks.Node) (line string) {
	for _, mac := range node.MACs() {
		line += mac.String() + ","
	}
	return line + node.IP.String() + "," + node.Name + "\n"
}

// versionQuestion is one that dnsmasq answers itself, with no other server's help.
func versionQuestion() []byte {
	question := dnsmessage.Question{Name: dnsmessage.MustNewName("version.bind."), Type: dnsmessage.TypeTXT, Class: dnsmessage.ClassCHAOS}
	packet, _ := (&dnsmessage.Message{Questions: []dnsmessage.Question{question}}).Pack() // a fixed message always packs
	return packet
}

// dropsLease finds a MAC that loses its address. After only a reload dnsmasq
// would go on holding that address for it, and refuse it to its new owner.
func dropsLease(old, updated []byte) bool {
	kept := map[string]bool{}
	for line := range bytes.Lines(updated) {
		kept[string(line)] = true
	}
	for line := range bytes.Lines(old) {
		if !kept[string(line)] {
			return true
		}
	}
	return false
}
