// Package storage has each storage node bring its disks into use, and export what the site's mounts ask of it.
package storage

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

const rcName = "muster_storage"

var (
	//go:embed muster_storage
	rcScript []byte
	//go:embed check_exports.sh
	checkScript []byte
)

// Definitions declares this directory's services.
var Definitions = []service.Definition{{
	Name: "storage", Render: service.FromSite(render),
	Wanted: func(site *racks.Site) bool { return slices.ContainsFunc(site.Nodes, isStorage) },
}}

func isStorage(node *racks.Node) bool { return node.Profile.Role == racks.Storage }

func render(site *racks.Site) (service.Service, error) {
	plugin, table := site.State.Libexec("check_exports"), site.State.Libexec("check_exports.list")
	exports := []byte(service.Banner)
	for _, node := range racks.WithRole(site.Nodes, racks.Storage) {
		for _, mount := range site.ExportsOf(node) {
			_, path := mount.Origin()
			exports = fmt.Appendf(exports, "%s %s\n", node.Name, path)
		}
	}
	return service.Service{
		Files: []service.File{{Path: plugin, Data: checkScript}, {Path: table, Data: exports}},
		ProfileFiles: func(profile *racks.Profile) []service.File {
			if profile.Role != racks.Storage {
				return nil
			}
			return []service.File{{Path: "/etc/rc.d/" + rcName, Data: rcScript, Mode: 0o755}}
		},
		NodeOwnSettings: func(node *racks.Node) map[string]string {
			if !isStorage(node) {
				return nil
			}
			return settings(site, node)
		},
		Monitors: []service.Monitor{{
			Name: "exports", Command: fmt.Sprintf("/bin/sh %s %s $HOSTNAME$ $HOSTADDRESS$", plugin, table), Only: isStorage,
		}},
	}, nil
}

func settings(site *racks.Site, node *racks.Node) map[string]string {
	var disks, exports []string
	for _, path := range racks.SortedKeys(node.Profile.Storage.Disks) {
		disks = append(disks, node.Profile.Storage.Disks[path]+":"+path)
	}
	for _, mount := range site.ExportsOf(node) {
		_, path := mount.Origin()
		access := "rw"
		if mount.ReadOnly {
			access = "ro"
		}
		exports = append(exports, path+":"+access)
	}
	clients := []string{site.Network.CIDR.String()}
	for _, link := range node.Profile.Links {
		clients = append(clients, link.CIDR.String())
	}
	return map[string]string{
		rcName + "_enable": "YES", rcName + "_pools": strings.Join(node.Profile.Storage.Pools, " "), rcName + "_disks": strings.Join(disks, " "),
		rcName + "_exports": strings.Join(exports, " "), rcName + "_clients": strings.Join(clients, " "),
		"rpcbind_enable": "YES", "mountd_enable": "YES", "nfs_server_enable": "YES", "rpc_statd_enable": "YES", "rpc_lockd_enable": "YES",
		"mountd_flags": "-r -S /etc/exports /etc/muster/exports",
		// Otherwise any user could claim to be another.
		"nfs_reserved_port_only": "YES",
	}
}
