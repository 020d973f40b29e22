package racks

import (
	"cmp"
	"fmt"
	"net/netip"
)

// fault makes an error that starts with the place where the node was read.
func (n *Node) fault(format string, args ...any) error {
	if n.source == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s:%d: %w", n.source, n.line, fmt.Errorf(format, args...))
}

// takenBy records the holder of each value that cannot be shared.
type takenBy[Key comparable] map[Key]*Node

func (t takenBy[Key]) take(kind string, key Key, node *Node) error {
	other, taken := t[key]
	if !taken {
		t[key] = node
		return nil
	}
	if other.source == "" {
		node, other = other, node // blame the one that is being changed
	}
	return node.fault("%s cannot have %s %v: %s has it", node.Name, kind, key, other)
}

// check finds what is wrong between nodes, or between a node and the settings.
func (s *Site) check() error {
	count := len(s.Nodes)
	if count > MaxNodes {
		return fmt.Errorf("%d nodes are more than the limit of %d", count, MaxNodes)
	}
	if len(s.Columns) > maxColumns {
		return fmt.Errorf("%d columns are more than the limit of %d", len(s.Columns), maxColumns)
	}
	names, macs := make(takenBy[string], count), make(takenBy[MAC], count)
	addresses := make(takenBy[netip.Addr], count)
	for _, node := range s.Nodes {
		if err := s.checkNode(node); err != nil {
			return node.fault("%s: %w", node.Name, err)
		}
		err := macs.take("the MAC", node.MAC, node)
		if both := node.MACs(); err == nil && len(both) > 1 {
			err = macs.take("the MAC", both[1], node)
		}
		if err == nil {
			err = names.take("the name", node.Name, node)
		}
		if err == nil {
			err = addresses.take("the address", node.IP, node)
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(s.checkAddresses(), s.checkRackItems(), s.checkQueueNodes())
}

func (s *Site) checkNode(node *Node) error {
	if node.Name == s.Head.Name {
		return fmt.Errorf("that is the head's name")
	}
	if both := node.MACs(); len(both) > 1 && both[0] == both[1] {
		return fmt.Errorf("mac and %s are both %s", secondMAC, node.MAC)
	}
	if node.Unit != 0 && node.Rack == 0 {
		return fmt.Errorf("unit %d needs a rack", node.Unit)
	}
	if name := node.Get("layout"); name != "" && !s.hasLayout(name) {
		return fmt.Errorf("%s has no [layouts.%s]", SettingsFile, name)
	}
	if reason := s.Network.reserves(node.IP); reason != "" {
		return fmt.Errorf("%s is %s", node.IP, reason)
	}
	_, err := s.roleOf(node.Groups)
	return err
}
