package apply

import (
	"context"
	"maps"
	"slices"

	dhcptftp "muster/dhcp-tftp"
	"muster/diskprep"
	ganglia "muster/ganglia-freebsd"
	"muster/internal/service"
	"muster/internal/state/secrets"
	image "muster/netboot-image"
	"muster/netboot-image/nodeconf"
	"muster/racks"
	"muster/services/accounts"
	"muster/services/munge"
	"muster/services/nagios"
	"muster/services/software"
	ntp "muster/services/time"
	sge "muster/sge-port"
)

// plan is everything that the site asks of the head.
type plan struct {
	// basics go first and in order: hosts must resolve, and a node's settings exist, before a daemon hears of it,
	// and munged must run before qmaster.
	basics []service.Service
	// daemons do not depend on each other.
	daemons []service.Service
	// unrendered has the error of each service that could not be rendered. Its files stay as they are.
	unrendered Failures
}

func (p plan) all() []service.Service { return slices.Concat(p.basics, p.daemons) }

func planFor(site *racks.Site, keys *secrets.Store) plan {
	p := plan{
		basics:     []service.Service{accounts.Hosts(site), accounts.SSH(site, keys), accounts.Users(site), disks(site), mountPoints(site), munge.Service(site, keys)},
		unrendered: Failures{},
	}
	for _, optional := range []struct {
		name   string
		wanted bool
		render func(*racks.Site) (service.Service, error)
	}{
		{"dnsmasq", site.Services.Dnsmasq, dhcptftp.Dnsmasq},
		{"nfs", site.Services.NFS, dhcptftp.NFS},
		{"scheduler", site.Services.Scheduler, sge.Service},
		{"gmond", site.Services.Ganglia, ganglia.Gmond},
		{"gmetad", site.Services.Ganglia && site.Services.Gmetad, ganglia.Gmetad},
		{"time", site.ServesTime(), ntp.Service},
		{"software", true, software.Service},
	} {
		if !optional.wanted {
			continue
		}
		rendered, err := optional.render(site)
		if err != nil {
			p.unrendered.add(optional.name, err)
			// Nodes and Nagios go on needing these.
			rendered = service.Service{Name: optional.name, NodeSettings: rendered.NodeSettings, Monitors: rendered.Monitors}
		}
		p.daemons = append(p.daemons, rendered)
	}
	room, err := machineRoom(site, keys)
	p.unrendered.add("consoles", err)
	p.daemons = slices.Concat(p.daemons, room, upkeep(site, keys))
	if site.Services.Nagios {
		var monitors []service.Monitor
		for _, other := range p.all() {
			monitors = append(monitors, other.Monitors...)
		}
		p.daemons = append(p.daemons, nagios.Service(site, monitors))
	}
	nodeSettings, err := nodeconf.Service(site, keys, p.all())
	p.unrendered.add("overlays", err)
	if len(p.unrendered) > 0 {
		nodeSettings.Owns = "" // nodes keep the files of what could not be rendered
	}
	p.basics = append(p.basics, nodeSettings)
	return p
}

func disks(site *racks.Site) service.Service {
	return service.Service{Name: "disks", NodeSettings: func(profile *racks.Profile) map[string]string {
		settings := diskprep.Settings(profile.LayoutName, profile.Layout)
		settings["diskprep_enable"], settings["diskprep_wipe"] = "YES", "NO"
		if profile.Wipe {
			settings["diskprep_wipe"] = "YES"
		}
		return settings
	}}
}

// mountPoints lets nodes mount what the site asks for on their read-only roots.
func mountPoints(site *racks.Site) service.Service {
	var paths []string
	for _, mount := range site.Mounts {
		paths = append(paths, mount.Path)
	}
	for _, layout := range append(slices.Collect(maps.Values(site.Layouts)), racks.DefaultLayout) {
		for _, partition := range layout.Partitions {
			if partition.Mount != "swap" {
				paths = append(paths, partition.Mount)
			}
		}
	}
	return service.Service{Name: "images", Sync: func(_ context.Context, dryRun bool, _ func(string)) error {
		if dryRun {
			return nil
		}
		return image.Store{Dir: site.State.Images()}.MakeMountPoints(paths)
	}}
}
