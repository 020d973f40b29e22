package fanout

import "muster/racks"

// Targets addresses nodes for the parallel shell.
func Targets(nodes []*racks.Node) []Target {
	targets := make([]Target, len(nodes))
	for i, node := range nodes {
		targets[i] = Target{Name: node.Name, Address: node.IP.String()}
	}
	return targets
}

// AsRoot gives the options with which muster itself runs commands on nodes.
func AsRoot(site *racks.Site) Options {
	return Options{User: "root", KeyFiles: []string{site.State.AdminKey()}, KnownHostsFiles: []string{site.State.KnownHosts()}}
}
