package nagios

import (
	"fmt"
	"slices"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

// maxRackProbes bounds the pings, and the command line, of one rack's check.
const maxRackProbes = 64

func concerns(check service.Monitor) func(*racks.Node) bool {
	return func(node *racks.Node) bool { return check.Only == nil || check.Only(node) }
}

// hostObjects are the machines of [hosts], which are only pinged.
func hostObjects(site *racks.Site) (out []byte) {
	for _, name := range racks.SortedKeys(site.Hosts) {
		out = fmt.Appendf(out, "\ndefine host {\n\tuse\tmuster-node\n\thost_name\t%s\n\taddress\t%s\n}\n", name, site.Hosts[name])
	}
	return out
}

// nodeObjects gives each check that is for only some nodes a host group.
func nodeObjects(site *racks.Site, checks []service.Monitor) []byte {
	out := []byte(service.Banner + "\ndefine hostgroup {\n\thostgroup_name\tmuster-nodes\n}\n")
	checks = slices.DeleteFunc(slices.Clone(checks), func(check service.Monitor) bool { return check.Only == nil })
	for _, check := range checks {
		out = fmt.Appendf(out, "\ndefine hostgroup {\n\thostgroup_name\tmuster-nodes-%s\n}\n", check.Name)
	}
	byRack := racks.ByRack(site.Nodes)
	for _, rack := range racks.SortedKeys(byRack) {
		placement := "\n"
		if rack != 0 {
			// The underscore keeps the rack's name apart from every host name.
			group, parent := racks.RackName(rack), fmt.Sprintf("rack_%d", rack)
			placement = fmt.Sprintf(",%s\n\tparents\t%s\n", group, parent)
			out = fmt.Appendf(out, "\ndefine hostgroup {\n\thostgroup_name\t%s\n}\n", group)
			out = fmt.Appendf(out, "\ndefine host {\n\tuse\tmuster-rack\n\thost_name\t%s\n\tcheck_command\tmuster-rack!%s\n}\n", parent, probes(byRack[rack]))
		}
		for _, node := range byRack[rack] {
			groups := "muster-nodes"
			for _, check := range checks {
				if check.Only(node) {
					groups += ",muster-nodes-" + check.Name
				}
			}
			out = fmt.Appendf(out, "\ndefine host {\n\tuse\tmuster-node\n\thost_name\t%s\n\taddress\t%s\n\thostgroups\t%s%s}\n", node.Name, node.IP, groups, placement)
		}
	}
	return out
}

func probes(nodes []*racks.Node) string {
	addresses := make([]string, min(len(nodes), maxRackProbes))
	for i := range addresses {
		addresses[i] = nodes[i*len(nodes)/len(addresses)].IP.String()
	}
	return strings.Join(addresses, " ")
}
