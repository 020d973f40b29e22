// Package network puts nodes on the site's extra networks, and has MPI use the right one.
package network

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

// rcName is the nodes' rc script, and the start of its variables' names.
const rcName = "muster_networks"

var (
	//go:embed muster_networks
	rcScript []byte
	//go:embed job-network.sh
	jobScript []byte
)

// Definitions declares this directory's services.
var Definitions = []service.Definition{{
	Name: "networks", Render: service.FromSite(render),
	Wanted: func(site *racks.Site) bool { return len(site.Networks) > 0 },
	Checks: []service.Check{{Name: "networks", Run: checkHead}},
}}

func render(site *racks.Site) (service.Service, error) {
	if len(site.NodeNetworks()) == 0 {
		return service.Service{}, nil
	}
	return service.Service{
		NodeFiles:    []service.File{{Path: "/etc/rc.d/" + rcName, Data: rcScript, Mode: 0o755}, mpiChooser(site)},
		NodeSettings: linkSettings,
		NodeOwnSettings: func(node *racks.Node) map[string]string {
			settings := make(map[string]string, len(node.Profile.Links))
			for _, link := range node.Profile.Links {
				settings[variable(link, "address")] = node.AddressOn(link.Name).String() + "/" + strconv.Itoa(link.CIDR.Bits())
			}
			return settings
		},
		Monitors: monitors(site),
	}, nil
}

func variable(link racks.Link, setting string) string {
	return rcName + "_" + link.Name + "_" + setting
}

func linkSettings(profile *racks.Profile) map[string]string {
	if len(profile.Links) == 0 {
		return nil
	}
	settings := map[string]string{rcName + "_enable": "YES"}
	var names []string
	for _, link := range profile.Links {
		names = append(names, link.Name)
		if link.Gateway.IsValid() {
			settings["defaultrouter"] = link.Gateway.String()
		}
		for setting, value := range map[string]string{
			"cards": strings.Join(link.Cards, " "), "lagg": link.LaggProtocol, "vlan": strconv.Itoa(link.VLAN), "mtu": strconv.Itoa(link.MTU),
		} {
			if value != "" && value != "0" {
				settings[variable(link, setting)] = value
			}
		}
	}
	settings[rcName+"_list"] = strings.Join(names, " ")
	return settings
}

// mpiChooser goes to every node, since a job that starts on a node with one card may reach nodes with two.
func mpiChooser(site *racks.Site) service.File {
	var offered []string
	for _, name := range site.NodeNetworks() {
		if network := site.Networks[name]; network.MPI {
			offered = append(offered, name+"="+network.CIDR.String())
		}
	}
	settings := fmt.Appendf(nil, "%sboot_cidr=%s mpi_networks='%s'\n", service.Banner, site.Network.CIDR, strings.Join(offered, " "))
	return service.File{Path: "/etc/muster/job-network", Data: slices.Concat(settings, jobScript)}
}

// monitors pings the nodes on each network that the head is on too.
func monitors(site *racks.Site) (checks []service.Monitor) {
	for _, name := range site.NodeNetworks() {
		if site.Networks[name].Head.IsValid() {
			checks = append(checks, service.Monitor{
				Name:    "ping-" + name,
				Command: fmt.Sprintf("%s/check_ping -4 -H %s -w 500,40%% -c 2000,80%% -p 2", site.Platform.NagiosPlugins, racks.NameOn("$HOSTNAME$", name)),
				Only:    func(node *racks.Node) bool { return node.AddressOn(name).IsValid() },
			})
		}
	}
	return checks
}
