package dhcptftp

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"hash/crc32"
	"net/netip"
	"os"
	"slices"
	"strings"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
)

//go:embed ganesha.conf.tmpl
var ganeshaTemplate string

//go:embed reclaim-locks.sh
var reclaimScript []byte

//go:embed locks-by-tcp.sh
var tcpScript []byte

// export is a directory of the head's that nodes mount.
type export struct {
	ID                   uint32
	Path                 string
	ReadOnly, TrustsRoot bool
	Frozen               bool // its files never change
	Clients              []netip.Prefix
}

// nfs is the head's NFS server.
func nfs(site *racks.Site) (server service.Service, err error) {
	exports := exportsOf(site)
	if site.Platform.ExportsSyntax != "mountd" {
		server = ganesha(site, exports)
	} else if server, err = mountd(site, exports); err != nil {
		return server, err
	}
	server.Prepare = func(context.Context) error {
		for _, dir := range exports {
			if err := os.MkdirAll(dir.Path, 0o755); err != nil {
				return err
			}
		}
		return nil
	}
	server.Daemons = append(slices.Clone(site.Platform.NFSHelpers), site.Platform.NFS.Name)
	// By TCP, since rpcinfo does not repeat a lost datagram in time.
	server.Answers = func(ctx context.Context) error {
		return service.Ping(ctx, site.Platform.NFS.Name+" (or rpcbind)", service.SilenceLimit, nil, "rpcinfo", "-T", "tcp", site.Network.Head.String(), "mountd", "3")
	}
	return server, nil
}

func ganesha(site *racks.Site, exports []export) service.Service {
	config := service.RenderConfig(ganeshaTemplate, struct {
		*racks.Site
		Exports []export
	}{site, exports})
	useTCP, reclaim := site.State.Libexec("locks-by-tcp.sh"), site.State.Libexec("reclaim-locks.sh")
	return service.Service{
		Files: []service.File{
			{Path: site.Platform.NFS.Config, Data: config, OnChange: service.Restart},
			{Path: useTCP, Data: tcpScript}, {Path: reclaim, Data: reclaimScript}, linuxLimits,
		},
		Unit:  ganeshaUnitLimits + fmt.Sprintf("ExecStartPost=-/bin/sh %s %s\nExecStartPost=-/bin/sh %s %s %s\n", useTCP, site.Network.Head, reclaim, site.State.NodeConf(), site.Head.Name),
		Check: checkGaneshaVersion,
	}
}

// checkGaneshaVersion refuses Debian 13's build. It shuts its UDP socket after one request, and then logs that without pause.
func checkGaneshaVersion(ctx context.Context, _ func(string) string) error {
	version, _ := command.Run(ctx, "ganesha.nfsd", "-v") // if it cannot run, its start says why
	if slices.Contains(strings.Fields(version), "V6.5") {
		return errors.New("nfs-ganesha 6.5 cannot serve FreeBSD's loader: add the suite trixie-backports to apt's sources, " +
			"and run `apt-get install -t trixie-backports nfs-ganesha nfs-ganesha-vfs`")
	}
	return nil
}

func exportsOf(site *racks.Site) []export {
	exports := []export{
		{Path: site.State.Images(), ReadOnly: true, TrustsRoot: true, Frozen: true},
		{Path: site.State.NodeConf(), ReadOnly: true, TrustsRoot: true},
	}
	for _, mount := range site.Mounts {
		server, path := mount.Origin()
		if server != "" {
			continue
		}
		if i := slices.IndexFunc(exports, func(other export) bool { return other.Path == path }); i >= 0 {
			exports[i].ReadOnly = exports[i].ReadOnly && (mount.ReadOnly || exports[i].TrustsRoot)
		} else {
			exports = append(exports, export{Path: path, ReadOnly: mount.ReadOnly})
		}
	}
	// File handles hold the export's id, so it follows the path and not the order of the mounts.
	taken := map[uint32]bool{}
	for i := range exports {
		id := crc32.ChecksumIEEE([]byte(exports[i].Path))%60000 + 1
		for taken[id] {
			id++
		}
		exports[i].ID, taken[id] = id, true
		exports[i].Clients = clientsOf(site, exports[i].Path)
	}
	return exports
}

// clientsOf gives the networks from which nodes mount a directory, or any directory if that is empty.
func clientsOf(site *racks.Site, dir string) []netip.Prefix {
	clients := []netip.Prefix{site.Network.CIDR}
	for _, name := range site.HeadNetworksFor(dir) {
		clients = append(clients, site.Networks[name].CIDR)
	}
	return clients
}
