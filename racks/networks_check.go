package racks

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

const (
	maxNetworks  = 16
	maxVLAN      = 4094
	minMTU       = 576
	maxMTU       = 65520 // IP over InfiniBand
	standardMTU  = 1500
	maxLaggCards = 32
)

var (
	// A network's name is also its interface's, and a part of host names and rc.conf variables.
	networkName = regexp.MustCompile(`^[a-z][a-z0-9]{0,14}$`)
	cardName    = regexp.MustCompile(`^[a-z][a-z0-9]{0,11}$`)
	// laggProtocols has the default first.
	laggProtocols = []string{"lacp", "failover", "loadbalance", "roundrobin"}
)

func (s *Settings) checkNetworks() error {
	if len(s.Networks) > maxNetworks {
		return fmt.Errorf("%d networks are more than the limit of %d", len(s.Networks), maxNetworks)
	}
	names := SortedKeys(s.Networks)
	for i, name := range names {
		network := s.Networks[name]
		err := network.check()
		if !networkName.MatchString(name) {
			err = errors.New("a network's name has up to 15 lower-case letters and digits, and starts with a letter")
		}
		if network.CIDR.Overlaps(s.Network.CIDR) {
			err = cmp.Or(err, fmt.Errorf("%s overlaps network.cidr, %s", network.CIDR, s.Network.CIDR))
		}
		for _, earlier := range names[:i] {
			if other := s.Networks[earlier].CIDR; network.CIDR.Overlaps(other) {
				err = cmp.Or(err, fmt.Errorf("%s overlaps networks.%s.cidr, %s", network.CIDR, earlier, other))
			}
		}
		if err != nil {
			return fmt.Errorf("[networks.%.80s]: %w", name, err)
		}
	}
	return s.checkHosts()
}

func (n ExtraNetwork) check() error {
	if err := checkCIDR("cidr", n.CIDR); err != nil {
		return err
	}
	hasCards := n.Interface != "" || len(n.Lagg)+len(n.Interfaces) > 0
	switch {
	case n.Head.IsValid() && !(Network{CIDR: n.CIDR}).holds(n.Head):
		return fmt.Errorf("head (%s) must be a host address of %s", n.Head, n.CIDR)
	case n.Gateway.IsValid() && !(Network{CIDR: n.CIDR}).holds(n.Gateway):
		return fmt.Errorf("gateway (%s) must be a host address of %s", n.Gateway, n.CIDR)
	case n.BMC && (hasCards || n.Gateway.IsValid() || n.VLAN != 0 || n.MTU != 0 || n.MPI || n.LaggProtocol != ""):
		return errors.New("nodes have no card on a network of BMCs, so it takes only cidr, head and groups")
	case !n.BMC && !hasCards && n.VLAN == 0:
		return errors.New(`it needs an interface such as "ix1", a lagg or a vlan; or bmc = true`)
	case n.Interface != "" && len(n.Lagg) > 0:
		return errors.New("give interface or lagg, not both")
	case n.LaggProtocol != "" && !slices.Contains(laggProtocols, n.LaggProtocol):
		return fmt.Errorf("lagg_protocol %q is none of %s", n.LaggProtocol, strings.Join(laggProtocols, ", "))
	case n.VLAN < 0 || n.VLAN > maxVLAN:
		return fmt.Errorf("vlan %d is not from 1 to %d", n.VLAN, maxVLAN)
	case n.MTU != 0 && (n.MTU < minMTU || n.MTU > maxMTU):
		return fmt.Errorf("mtu %d is not from %d to %d", n.MTU, minMTU, maxMTU)
	}
	err := checkCards("lagg", n.Lagg)
	if n.Interface != "" {
		err = checkCards("interface", []string{n.Interface})
	}
	for _, group := range SortedKeys(n.Interfaces) {
		err = cmp.Or(err, checkGroupName(group), checkCards("interfaces."+group, strings.Fields(n.Interfaces[group])))
	}
	for _, group := range n.Groups {
		err = cmp.Or(err, checkGroupName(group))
	}
	return err
}

func checkCards(setting string, cards []string) error {
	if len(cards) > maxLaggCards {
		return fmt.Errorf("%s: %d cards are more than the limit of %d", setting, len(cards), maxLaggCards)
	}
	for i, card := range cards {
		if !cardName.MatchString(card) {
			return fmt.Errorf("%s: %.80q is not the name of a card, such as ix1; a VLAN's number goes in vlan", setting, card)
		} else if slices.Contains(cards[:i], card) {
			return fmt.Errorf("%s names %s twice", setting, card)
		}
	}
	return nil
}

// checkLinks finds networks that cannot be on one node together.
func checkLinks(links []Link) error {
	for i, link := range links {
		switch {
		case len(link.Cards) == 0 && (link.VLAN == 0 || len(link.Interfaces) > 0):
			return fmt.Errorf("[networks.%s] names no card for its groups: add one to interfaces", link.Name)
		case len(link.Cards) == 0 && link.MTU > standardMTU:
			return fmt.Errorf("[networks.%s] is a VLAN on the card that it boots from, whose MTU stays %d", link.Name, standardMTU)
		}
		for _, other := range links[:i] {
			if clash := link.clashWith(other); clash != "" {
				return fmt.Errorf("[networks.%s] and [networks.%s] %s", other.Name, link.Name, clash)
			}
		}
	}
	return nil
}

// clashWith takes a link that comes earlier, so whose VLAN is no higher.
func (l Link) clashWith(earlier Link) string {
	same := slices.Equal(l.Cards, earlier.Cards)
	cards := cmp.Or(strings.Join(l.Cards, " and "), "the card that it boots from")
	switch {
	case l.Gateway.IsValid() && earlier.Gateway.IsValid():
		return "both have a gateway, and a node has one default route"
	case !same && !shareOne(l.Cards, earlier.Cards):
		return ""
	case !same || l.LaggProtocol != earlier.LaggProtocol:
		return "share a card, so they need the same cards and lagg_protocol"
	case l.VLAN == earlier.VLAN:
		return "both use " + cards + ": give them different VLANs"
	case earlier.VLAN == 0 && l.MTU > cmp.Or(earlier.MTU, standardMTU):
		return "share " + cards + ", and a VLAN cannot have a larger MTU than its card"
	}
	return ""
}

// checkAddresses finds clashes of the nodes with [hosts], and on the extra networks.
// It stops at a node's fault if report gives an error for it.
func (s *Site) checkAddresses(report func(*Node, error) error) error {
	if len(s.Hosts)+len(s.Networks) == 0 {
		return nil
	}
	otherNames, otherAddresses := s.otherMachines()
	byName, holders := make(map[string]*Node, len(s.Nodes)), make(takenBy[netip.Addr], len(s.Nodes)*len(s.Networks))
	for _, node := range s.Nodes {
		byName[node.Name] = node
	}
	checked := map[*Profile]bool{}
	for _, node := range s.Nodes {
		checkFree := func(name string, address netip.Addr) error {
			if place := otherNames[name]; place != "" {
				return fmt.Errorf("%s in %s has the name %s", place, SettingsFile, name)
			} else if place := otherAddresses[address]; place != "" {
				return fmt.Errorf("%s in %s has the address %s", place, SettingsFile, address)
			} else if other := byName[name]; other != nil && name != node.Name {
				return fmt.Errorf("its name on another network is that of the node %s", other)
			}
			return nil
		}
		err := cmp.Or(checkFree(node.Name, node.IP), s.checkAddressCells(node))
		if !checked[node.Profile] {
			checked[node.Profile], err = true, cmp.Or(err, checkLinks(node.Profile.Links))
		}
		for _, address := range node.Addresses {
			name := NameOn(node.Name, address.Network)
			err = cmp.Or(err, s.checkFits(node, address), CheckHostName(name), checkFree(name, address.IP))
		}
		if err != nil {
			err = node.fault("%s: %w", node.Name, err)
		}
		for _, address := range node.Addresses {
			err = cmp.Or(err, holders.take("the address", address.IP, node))
		}
		if err != nil && report(node, err) != nil {
			return err
		}
	}
	return s.checkMountServers(byName)
}

// checkAddressCells refuses a cell that would have no effect.
func (s *Site) checkAddressCells(node *Node) error {
	for column := range node.extra {
		name, isAddress := strings.CutSuffix(column, AddressColumn(""))
		if network, declared := s.Networks[name]; isAddress && declared && !slices.Contains(node.Profile.Networks, name) {
			return fmt.Errorf("it has a %s, but is in none of that network's groups: %s", column, strings.Join(network.Groups, ", "))
		}
	}
	return nil
}

func (s *Site) checkFits(node *Node, address Address) error {
	cidr := s.Networks[address.Network].CIDR
	if (Network{CIDR: cidr}).holds(address.IP) {
		return nil
	}
	column := AddressColumn(address.Network)
	if cell := node.Get(column); cell != "" {
		return fmt.Errorf("%s %q is not a host address of %s", column, cell, cidr)
	}
	return fmt.Errorf("%s has no counterpart in networks.%s.cidr, %s: widen that, or set the node's %s", node.IP, address.Network, cidr, column)
}

// checkMountServers finds a server that is not on the network by which it is to be mounted.
func (s *Site) checkMountServers(byName map[string]*Node) error {
	for i, mount := range s.Mounts {
		server, _ := mount.Origin()
		if server == "" || mount.Network == "" {
			continue
		}
		name, node := NameOn(server, mount.Network), byName[server]
		if node != nil && !node.AddressOn(mount.Network).IsValid() || node == nil && s.NetworkOf(s.Hosts[name]) != mount.Network {
			return fmt.Errorf("%s: mount %d: %s is not on the network %s: it must be a node in one of that network's groups, or have %s in [hosts]",
				SettingsFile, i+1, server, mount.Network, name)
		}
	}
	return nil
}
