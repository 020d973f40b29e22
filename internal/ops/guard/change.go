package guard

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"muster/internal/state"
	"muster/netboot-image/nodeconf"
	"muster/racks"
	"muster/services/accounts"
)

// inForce is the site as the applies so far have left it. It is read from the files that
// they wrote, so it cannot go stale, and is there after any release's apply.
type inForce struct {
	nodeconf.Served
	macs, secondMACs map[string]string // by name; empty unless muster runs DHCP
}

func readInForce(site *racks.Site) (*inForce, error) {
	served, err := nodeconf.ReadServed(site)
	if err != nil {
		return nil, err
	}
	made, err := accounts.MadeAccounts(site)
	if err != nil && !errors.Is(err, state.ErrDamaged) { // the users' service names a damaged record, and deletes nothing
		return nil, err
	}
	served.Users = append(served.Users, made...)
	if _, err := os.Stat(site.State.SchedulerDescription()); err == nil && site.Services.Scheduler {
		served.Scheduler = true // jobs can wait in a site with no nodes
	}
	live := &inForce{served, map[string]string{}, map[string]string{}}
	if !site.Services.Dnsmasq {
		return live, nil
	}
	leases, err := os.ReadFile(site.State.DHCPHosts())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range strings.Lines(string(leases)) {
		if lease := strings.Split(strings.TrimSpace(line), ","); len(lease) >= 3 && line[0] != '#' {
			mac, address, name := lease[0], lease[len(lease)-2], lease[len(lease)-1]
			if len(lease) > 3 {
				live.secondMACs[name] = lease[1]
			}
			if live.macs[name] = mac; live.Nodes[name].Address == "" {
				live.Nodes[name] = nodeconf.ServedNode{Address: address}
			}
		}
	}
	return live, nil
}

// change is what applying a site would take away.
type change struct {
	nodes   map[string]string   // what is done to each node that no job would survive, by its name in force
	removed map[string]bool     // those of them whose machines leave the site
	users   map[string]bool     // whose accounts go
	support map[string][]string // what else is done that running jobs would feel, and on which nodes
}

func (live *inForce) compare(site *racks.Site) change {
	c := change{map[string]string{}, map[string]bool{}, map[string]bool{}, map[string][]string{}}
	byName, byMachine := make(map[string]*racks.Node, len(site.Nodes)), make(map[string]*racks.Node, 2*len(site.Nodes))
	for _, node := range site.Nodes {
		byName[node.Name], byMachine[node.MAC.String()], byMachine[node.IP.String()] = node, node, node
	}
	for name, second := range live.secondMACs { // a second MAC that has become the first
		if node := byMachine[second]; node != nil && byMachine[live.macs[name]] == nil {
			byMachine[live.macs[name]] = node
		}
	}
	lostMounts := map[nodeconf.ServedMount]string{}
	for name, old := range live.Nodes {
		node, mac := byName[name], live.macs[name]
		switch successor := byMachine[live.machine(name)]; {
		case node == nil && successor == nil:
			c.nodes[name], c.removed[name] = "remove "+name, true
		case node == nil:
			c.nodes[name] = "rename " + name + " to " + successor.Name
		case node.IP.String() != old.Address:
			c.nodes[name] = fmt.Sprintf("give %s the address %s", name, node.IP)
		case mac != "" && successor != node && !node.HasMAC(mac):
			c.nodes[name] = fmt.Sprintf("give %s the MAC %s", name, node.MAC)
		}
		for _, mount := range old.Mounts {
			if _, known := lostMounts[mount]; !known {
				lostMounts[mount] = live.lossOf(mount, site)
			}
			if loss := lostMounts[mount]; loss != "" {
				c.support[loss] = append(c.support[loss], name)
			}
		}
	}
	live.addLostServers(site, c)
	if head := site.Head.Name + " at " + site.Network.Head.String(); len(live.Nodes) > 0 && live.HeadName != "" && head != live.HeadName+" at "+live.HeadAddress {
		c.support["make the head "+head] = racks.SortedKeys(live.Nodes)
	}
	for _, name := range live.Users {
		if _, kept := site.Users[name]; !kept {
			c.users[name] = true
		}
	}
	return c
}

// addLostServers finds the nodes whose mounts come from a node that goes, changes, or is no longer a storage node.
func (live *inForce) addLostServers(site *racks.Site, c change) {
	lost := map[string]string{} // what is done to each server, by its names and address
	serving := racks.Names(racks.WithRole(site.Nodes, racks.Storage))
	for name, old := range live.Nodes {
		what := c.nodes[name]
		if old.Storage && !slices.Contains(serving, name) {
			what = cmp.Or(what, "take the role from "+name)
		}
		if old.Storage && what != "" {
			lost[name], lost[name+"."+site.Network.Domain], lost[old.Address] = what, what, what
			for network := range site.Networks {
				lost[racks.NameOn(name, network)] = what
			}
		}
	}
	for name, old := range live.Nodes {
		for _, mount := range old.Mounts {
			if server, _, _ := strings.Cut(mount.Source, ":"); lost[server] != "" {
				loss := lost[server] + ", which serves " + mount.Path
				c.support[loss] = append(c.support[loss], name)
			}
		}
	}
}

// machine identifies the hardware behind a name: by its MAC, or else by its address.
func (live *inForce) machine(name string) string {
	return cmp.Or(live.macs[name], live.Nodes[name].Address)
}

// lossOf says how the site takes a file system from the nodes that have it mounted, if it does.
// While any [[mounts]] table has the source it stays exported, so a node that changes groups loses nothing.
func (live *inForce) lossOf(old nodeconf.ServedMount, site *racks.Site) string {
	same := slices.DeleteFunc(slices.Clone(site.Mounts), func(mount racks.Mount) bool {
		server, path := mount.Origin()
		return cmp.Or(server, live.HeadAddress)+":"+path != old.Source && site.ServerOf(mount, []string{mount.Network})+":"+path != old.Source
	})
	if len(same) == 0 {
		return "drop the mount " + old.Path
	}
	if !old.ReadOnly && !slices.ContainsFunc(same, func(mount racks.Mount) bool { return !mount.ReadOnly }) {
		return "make the mount " + old.Path + " read-only"
	}
	return ""
}

// without gives the part of a change that another lacks.
func (c change) without(other change) change {
	c = change{maps.Clone(c.nodes), maps.Clone(c.removed), maps.Clone(c.users), maps.Clone(c.support)}
	maps.DeleteFunc(c.nodes, func(name, what string) bool { return other.nodes[name] == what })
	maps.DeleteFunc(c.removed, func(name string, _ bool) bool { return other.removed[name] })
	maps.DeleteFunc(c.users, func(name string, _ bool) bool { return other.users[name] })
	maps.DeleteFunc(c.support, func(what string, _ []string) bool { return other.support[what] != nil })
	return c
}

// NamesInForce gives the name that the scheduler has for each node's machine. It is another after a rename that is not applied.
func NamesInForce(site *racks.Site, nodes []*racks.Node) (map[*racks.Node]string, error) {
	live, err := readInForce(site)
	if err != nil {
		return nil, err
	}
	byMachine, names := map[string]string{}, map[*racks.Node]string{}
	for name := range live.Nodes {
		byMachine[live.machine(name)] = name
	}
	for name, second := range live.secondMACs {
		byMachine[second] = name
	}
	for _, node := range nodes {
		names[node] = cmp.Or(byMachine[node.MAC.String()], byMachine[node.IP.String()], node.Name)
	}
	return names, nil
}
