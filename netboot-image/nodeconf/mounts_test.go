package nodeconf

import (
	"net/netip"
	"strings"
	"testing"

	"muster/internal/platform"
	"muster/racks"
)

func TestMountsLockWhereverTheyCan(t *testing.T) {
	for _, c := range []struct {
		mount                racks.Mount
		debian, adminsServer bool
		options, servers     string
	}{
		{mount: racks.Mount{}, options: "rw,nfsv4,bg,failok"},
		{mount: racks.Mount{ReadOnly: true}, options: "ro,nfsv4,bg,failok"},
		{mount: racks.Mount{Options: "nolockd"}, options: "rw,nfsv4,nolockd,bg,failok,nolockd"},
		{mount: racks.Mount{Options: "nfsv3"}, options: "rw,nolockd,bg,failok,nfsv3"},
		{mount: racks.Mount{Options: "soft"}, options: "rw,nolockd,bg,failok,soft"},
		{mount: racks.Mount{}, debian: true, options: "rw,bg,failok", servers: "10.5.0.1"},
		{mount: racks.Mount{}, adminsServer: true, options: "rw,bg,failok", servers: "10.5.0.1"},
		{mount: racks.Mount{Source: "fs1:/home"}, options: "rw,bg,failok", servers: "fs1"},
		{mount: racks.Mount{Source: "fs1:/home", Options: "nfsv4"}, options: "rw,nfsv4,bg,failok,nfsv4"},
		{mount: racks.Mount{Source: "fs1:/home", Options: "intr"}, options: "rw,nolockd,bg,failok,intr"},
		{mount: racks.Mount{Source: "fs1:/home", ReadOnly: true}, options: "ro,nolockd,bg,failok"},
	} {
		site := &racks.Site{Platform: platform.ByName["freebsd"]}
		if c.debian {
			site.Platform = platform.ByName["debian"]
		}
		site.Network.Head, site.Services.NFS, c.mount.Path = netip.MustParseAddr("10.5.0.1"), !c.adminsServer, "/home"
		profile := &racks.Profile{Mounts: []racks.Mount{c.mount}}
		if got := strings.Fields(string(fstab(site, profile)))[3]; got != c.options {
			t.Errorf("%+v has the options %s", c, got)
		}
		settings := lockdSettings(site, profile)
		if settings["nfs_identity_servers"] != c.servers || (settings["rpc_lockd_enable"] == "YES") != (c.servers != "") {
			t.Errorf("%+v has the settings %v", c, settings)
		}
	}
}
