package racks

import (
	"cmp"
	"net/netip"
	"slices"
)

// allocator hands out names and addresses. Its cursors only move on, which keeps a large import linear.
type allocator struct {
	network   Network
	names     map[string]bool
	addresses map[netip.Addr]bool
	lastIn    map[int]int // by rack: the last number tried
	lastFree  netip.Addr
}

func newAllocator(s *Site) *allocator {
	a := &allocator{
		network: s.Network, lastIn: map[int]int{}, lastFree: s.Network.CIDR.Addr(),
		names: make(map[string]bool, len(s.Nodes)), addresses: make(map[netip.Addr]bool, len(s.Nodes)),
	}
	a.names[s.Head.Name] = true
	s.reserveOthers(a.names, a.addresses)
	for _, node := range s.Nodes {
		a.names[node.Name], a.addresses[node.IP] = true, true
	}
	return a
}

func (a *allocator) complete(nodes []*Node) error {
	for _, node := range nodes {
		if node.Name == "" {
			node.Rack = cmp.Or(node.Rack, 1)
			node.Name = a.nextName(node.Rack)
		}
		if !node.IP.IsValid() {
			a.takeUsualAddress(node)
		}
	}
	// Only now, so that no node takes another's usual address.
	for _, node := range nodes {
		for !node.IP.IsValid() {
			if a.lastFree = a.lastFree.Next(); !a.network.holds(a.lastFree) {
				return node.fault("no address is left in %s for %s", a.network.CIDR, node.Name)
			}
			a.take(a.lastFree, node)
		}
	}
	return nil
}

func (a *allocator) nextName(rack int) string {
	for {
		a.lastIn[rack]++
		if name := NodeName(rack, a.lastIn[rack]); !a.names[name] {
			return name
		}
	}
}

func (a *allocator) takeUsualAddress(node *Node) {
	if rack, number := splitNodeName(node.Name); a.network.CIDR.Bits() <= 16 && rack > 0 && rack <= 255 && number <= 254 {
		a.take(a.network.offset(uint32(rack<<8|number)), node)
	}
}

func (a *allocator) take(address netip.Addr, node *Node) {
	if !a.addresses[address] && a.network.reserves(address) == "" {
		node.IP, a.addresses[address] = address, true
	}
}

// SetCell changes one column of the nodes, adding the column if the site lacks it.
func (s *Site) SetCell(nodes []*Node, column, value string) error {
	for _, node := range nodes {
		old := node.Get(column)
		if err := node.Set(column, value); err != nil {
			return err
		}
		s.nodesChanged = s.nodesChanged || node.Get(column) != old
		node.source = ""
	}
	s.resolve(nodes)
	if value != "" && !slices.Contains(s.Columns, column) {
		s.addColumns(column)
		s.nodesChanged = true
	}
	return nil
}

// Remove takes nodes out of the site. Comments above them stay in the file.
func (s *Site) Remove(nodes []*Node) {
	gone := make(map[*Node]bool, len(nodes))
	for _, node := range nodes {
		gone[node] = true
	}
	s.nodesChanged = s.nodesChanged || len(nodes) > 0
	var orphans []string
	for _, node := range s.Nodes {
		orphans = append(orphans, node.comments...)
		if !gone[node] {
			node.comments, orphans = orphans, nil
		}
	}
	s.footer = append(orphans, s.footer...)
	s.Nodes = slices.DeleteFunc(slices.Clone(s.Nodes), func(node *Node) bool { return gone[node] })
}
