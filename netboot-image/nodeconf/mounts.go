package nodeconf

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

//go:embed nfs_identity
var nfsIdentityScript []byte

var nfsIdentity = service.File{Path: "/etc/rc.d/nfs_identity", Data: nfsIdentityScript, Mode: 0o755}

// fstab mounts in the background if a server is down, so that it cannot halt a boot.
func fstab(site *racks.Site, profile *racks.Profile) (lines []byte) {
	for _, mount := range profile.Mounts {
		options := []string{"rw"}
		if mount.ReadOnly {
			options[0] = "ro"
		}
		if site.IsNFSv4(mount) {
			options = append(options, "nfsv4")
		}
		if site.Locking(mount) == racks.LocalLocks {
			options = append(options, "nolockd")
		}
		options = append(options, "bg", "failok")
		if mount.Options != "" {
			options = append(options, mount.Options)
		}
		_, path := mount.Origin()
		lines = fmt.Appendf(lines, "%s:%s\t%s\tnfs\t%s\t0\t0\n", site.ServerOf(mount, profile.Networks), path, mount.Path, strings.Join(options, ","))
	}
	return lines
}

// lockdSettings starts the lock daemons on the nodes that need them, and no others.
func lockdSettings(site *racks.Site, profile *racks.Profile) map[string]string {
	var servers []string
	for _, mount := range profile.Mounts {
		if server := site.ServerOf(mount, profile.Networks); site.Locking(mount) == racks.LockdLocks && !slices.Contains(servers, server) {
			servers = append(servers, server)
		}
	}
	if servers == nil {
		return map[string]string{}
	}
	return map[string]string{
		"rpcbind_enable": "YES", "rpc_statd_enable": "YES", "rpc_lockd_enable": "YES", "nfs_identity_servers": strings.Join(servers, " "),
	}
}
