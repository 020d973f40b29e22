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
	keys := []string{site.State.AdminKey()}
	if !unreadable(site.State.OldAdminKey()) { // a rotation has not reached every node yet
		keys = append(keys, site.State.OldAdminKey())
	}
	return Options{User: "root", KeyFiles: keys, KnownHostsFiles: []string{site.State.KnownHosts()}}
}
