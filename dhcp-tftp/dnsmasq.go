// Package dhcptftp renders what a node boots from: dnsmasq's DHCP, TFTP and DNS, and the NFS exports.
package dhcptftp

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"net/netip"
	"os"

	"muster/racks"
	"muster/racks/service"
)

// LogFile is dnsmasq's log, which shows unknown MACs and how far a boot got.
const LogFile = "/var/log/muster-dnsmasq.log"

// maxRootPath is the most that FreeBSD's loader keeps of the root-path option.
const maxRootPath = 127

//go:embed dnsmasq.conf.tmpl
var dnsmasqTemplate string

// root is an image on one NFS server. Its tag ties nodes' leases to its boot options.
type root struct{ Tag, Image, Path string }

// Dnsmasq is the head's DHCP, TFTP and DNS server.
func Dnsmasq(site *racks.Site) (service.Service, error) {
	leases, roots := leasesAndRoots(site)
	settings := struct {
		*racks.Site
		Log                       string
		LeaseLimit, TransferLimit int
		Roots                     []root
	}{Site: site, Log: LogFile, LeaseLimit: 2 * racks.MaxNodes, TransferLimit: 2000}
	for _, tag := range racks.SortedKeys(roots) {
		if path := roots[tag].Path; len(path) > maxRootPath {
			return service.Service{}, fmt.Errorf("the root path %s is longer than the loader's %d characters: shorten head.state or the image's name", path, maxRootPath)
		}
		settings.Roots = append(settings.Roots, roots[tag])
	}
	config := site.Platform.Dnsmasq.Config
	return service.Service{
		Name: "dnsmasq",
		Files: []service.File{
			{Path: site.State("dnsmasq", "hosts"), Data: site.HostLines(), OnChange: service.Reload},
			{Path: site.State("dnsmasq", "dhcp-hosts"), Data: leases, OnChange: service.Reload, NeedsRestart: dropsLease},
			{Path: config, Data: service.RenderConfig(dnsmasqTemplate, settings), OnChange: service.Restart},
			{Path: site.Platform.LogRotationFile, Data: fmt.Appendf([]byte(service.Banner), site.Platform.LogRotation, LogFile)},
		},
		Check: func(ctx context.Context, staged func(string) string) error {
			_, err := service.Run(ctx, "dnsmasq", "--test", "--conf-file="+staged(config))
			return err
		},
		Prepare: func(context.Context) error { return os.MkdirAll(site.State("images"), 0o755) },
		Daemons: []string{site.Platform.Dnsmasq.Name},
		Alive:   service.Listening(site.Network.Head, 53),
	}, nil
}

func leasesAndRoots(site *racks.Site) ([]byte, map[string]root) {
	leases, roots := []byte(service.Banner), map[string]root{}
	for _, node := range site.Nodes {
		tag := ""
		if image := site.ImageOf(node); image != "" {
			server := site.RootServerOf(node)
			tag = image + "@" + server.String()
			if _, known := roots[tag]; !known {
				roots[tag] = root{Tag: tag, Image: image, Path: rootPath(site, server, image)}
			}
			tag = ",set:" + tag
		}
		leases = fmt.Appendf(leases, "%s,%s,%s%s\n", node.MAC, node.IP, node.Name, tag)
	}
	return leases, roots
}

func rootPath(site *racks.Site, server netip.Addr, image string) string {
	return server.String() + ":" + site.State("images", image, "root")
}

// dropsLease finds a MAC that loses its address. After a mere reload dnsmasq
// would go on holding that address for it, and refuse it to its new owner.
func dropsLease(old, updated []byte) bool {
	lease := func(line []byte) string {
		fields := bytes.SplitN(line, []byte(","), 3)
		return string(line[:len(line)-len(fields[len(fields)-1])])
	}
	kept := map[string]bool{}
	for line := range bytes.Lines(updated) {
		kept[lease(line)] = true
	}
	for line := range bytes.Lines(old) {
		if !kept[lease(line)] {
			return true
		}
	}
	return false
}
