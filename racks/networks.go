package racks

import (
	"encoding/binary"
	"net/netip"
	"slices"
)

// ExtraNetwork is a [networks.NAME] table: a network beside the one that nodes boot from.
type ExtraNetwork struct {
	CIDR         netip.Prefix      `toml:"cidr"`
	Head         netip.Addr        `toml:"head"`       // if the head is on it
	Interface    string            `toml:"interface"`  // the card, or the card that carries the VLAN
	Interfaces   map[string]string `toml:"interfaces"` // by group, where the card has another name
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
		addresses[i].Network = name
		if cell := node.Get(AddressColumn(name)); cell != "" {
			addresses[i].IP, _ = netip.ParseAddr(cell)
		} else if node.IP.Is4() {
			own, base := node.IP.As4(), s.Network.CIDR.Addr().As4()
			addresses[i].IP = Network{CIDR: s.Networks[name].CIDR}.offset(binary.BigEndian.Uint32(own[:]) - binary.BigEndian.Uint32(base[:]))
		}
	}
	return addresses
}
