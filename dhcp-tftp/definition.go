package dhcptftp

import (
	"embed"

	"muster/internal/service"
	"muster/racks"
)

//go:embed labunits
var labUnits embed.FS

// Definitions declares this directory's services.
var Definitions = []service.Definition{
	{
		Name: "dnsmasq", After: []string{service.NodeSettings}, Wanted: hasDnsmasq, Render: service.FromSite(dnsmasq),
		Checks: []service.Check{
			{Name: "dhcp", Run: checkDHCP},
			{Name: "images", Run: checkImages, Wanted: service.Always},
			{Name: "tftp", Run: checkTFTP, Remote: true, Wanted: func(site *racks.Site) bool { return hasDnsmasq(site) && len(site.ImagesInUse()) > 0 }},
		},
		LabUnits: labUnits, LabNeeds: map[string]string{"dnsmasq": "dnsmasq-base"},
	},
	{
		Name: "nfs", After: []string{service.NodeSettings}, Render: service.FromSite(nfs),
		Wanted: func(site *racks.Site) bool { return site.Services.NFS },
		Checks: []service.Check{
			{Name: "nfs", Run: checkNFS, Remote: true},
			{Name: "dns", Run: checkDNS, Remote: true, Wanted: hasDnsmasq}, // a node needs it only once it has its root
			{Name: "secrets", Run: checkSecrets},
		},
		LabNeeds: map[string]string{"ganesha.nfsd": "nfs-ganesha nfs-ganesha-vfs", "rpcbind": "rpcbind", "rpc.statd": "nfs-common"},
	},
	{
		Name: "nfsd", After: []string{"nfs"}, Render: service.FromSite(nfsd),
		Wanted: func(site *racks.Site) bool { return site.Services.NFS && site.Platform.NFSD.Name != "" },
	},
}

func hasDnsmasq(site *racks.Site) bool { return site.Services.Dnsmasq }
