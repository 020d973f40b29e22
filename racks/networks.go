package racks

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// ExtraNetwork is a [networks.NAME] table: a network beside the one that nodes boot from.
type ExtraNetwork struct {
	CIDR         netip.Prefix      `toml:"cidr"`
	Head         netip.Addr        `toml:"head"`       // if the head is on it
	Gateway      netip.Addr        `toml:"gateway"`    // its nodes' default route, in place of network.gateway
	Interface    string            `toml:"interface"`  // the card, or the card that carries the VLAN
	Interfaces   map[string]string `toml:"interfaces"` // by group, where the cards have other names
	Lagg         []string          `toml:"lagg"`       // cards that work as one, in place of Interface
	LaggProtocol string            `toml:"lagg_protocol"`
	VLAN         int               `toml:"vlan"`
	MTU          int               `toml:"mtu"`
	Groups       []string          `toml:"groups"` // every node if empty
	MPI          bool              `toml:"mpi"`
	BMC          bool              `toml:"bmc"` // the addresses are the BMCs', and nodes have no card on it
}

// Address is a node's address on an extra network.
type Address struct {
	Network string
	IP      netip.Addr
}

// AddressColumn is the column of nodes.csv that overrides a node's derived address on a network.
func AddressColumn(network string) string { return network + "_ip" }

// NameOn gives a machine's name on an extra network.
func NameOn(machine, network string) string { return machine + "-" + network }

// NetworkOf names the extra network that holds the address; it is empty if none does.
func (s *Settings) NetworkOf(address netip.Addr) string {
	for name, network := range s.Networks {
		if network.CIDR.Contains(address) {
			return name
		}
	}
	return ""
}

// AddressOn gives the node's address on an extra network; it is invalid if the node is not on it.
func (n *Node) AddressOn(network string) netip.Addr {
	for _, address := range n.Addresses {
		if address.Network == network {
			return address.IP
		}
	}
	return netip.Addr{}
}

func (s *Settings) networksOf(groups []string) []string {
	return slices.DeleteFunc(SortedKeys(s.Networks), func(name string) bool {
		return len(s.Networks[name].Groups) > 0 && !shareOne(s.Networks[name].Groups, groups)
	})
}

// addressesOf leaves an address invalid if the node has none yet or its cell is wrong, which check reports.
func (s *Site) addressesOf(node *Node, networks []string) []Address {
	if len(networks) == 0 {
		return nil
	}
	addresses := make([]Address, len(networks))
	for i, name := range networks {
		network := s.Networks[name]
		addresses[i] = Address{name, translate(node.IP, s.Network.CIDR, network.CIDR)}
		if cell := node.Get(AddressColumn(name)); cell != "" {
			addresses[i].IP, _ = netip.ParseAddr(cell)
		} else if bmc := node.Get("bmc"); network.BMC && bmc != "" {
			if own, _ := netip.ParseAddr(hostOfBMC(bmc)); network.CIDR.Contains(own) {
				addresses[i].IP = own
			}
		}
	}
	return addresses
}

// bmcOf gives the node's own cell, or else its address on a network of BMCs.
func (s *Site) bmcOf(node *Node, addresses []Address) string {
	if cell := node.Get("bmc"); cell != "" {
		return cell
	}
	for _, address := range addresses {
		if s.Networks[address.Network].BMC && address.IP.IsValid() {
			return address.IP.String()
		}
	}
	return ""
}

func hostOfBMC(bmc string) string {
	if parsed, err := url.Parse(bmc); err == nil && parsed.Host != "" {
		return parsed.Hostname()
	}
	return bmc
}

// translate gives the address that is as far into one network as address is into another.
func translate(address netip.Addr, from, to netip.Prefix) netip.Addr {
	if !address.Is4() {
		return netip.Addr{}
	}
	own, base := address.As4(), from.Addr().As4()
	return Network{CIDR: to}.offset(binary.BigEndian.Uint32(own[:]) - binary.BigEndian.Uint32(base[:]))
}

// Link is how the nodes of a profile join an extra network. LaggProtocol is empty unless their cards make a lagg.
type Link struct {
	ExtraNetwork
	Name  string
	Cards []string // none for a VLAN on the card that a node boots from
}

// linksOf puts the untagged networks first, since a VLAN may share their cards.
func (s *Settings) linksOf(groups, networks []string) (links []Link) {
	for _, name := range networks {
		network := s.Networks[name]
		if network.BMC {
			continue
		}
		cards := strings.Fields(cmp.Or(network.Interface, strings.Join(network.Lagg, " ")))
		if i := slices.IndexFunc(groups, func(group string) bool { return network.Interfaces[group] != "" }); i >= 0 {
			cards = strings.Fields(network.Interfaces[groups[i]])
		}
		network.LaggProtocol = cmp.Or(network.LaggProtocol, laggProtocols[0])
		if len(cards) < 2 && (len(cards) == 0 || !slices.Equal(cards, network.Lagg)) {
			network.LaggProtocol = ""
		}
		links = append(links, Link{network, name, cards})
	}
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Compare(a.VLAN, b.VLAN) })
	return links
}

// NodeNetworks lists the extra networks on which nodes have a card.
func (s *Settings) NodeNetworks() []string {
	return slices.DeleteFunc(SortedKeys(s.Networks), func(name string) bool { return s.Networks[name].BMC })
}
