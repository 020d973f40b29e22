package racks

import (
	"cmp"
	"fmt"
	"iter"
	"net/netip"
)

// fault makes an error that starts with the place where the node was read.
func (n *Node) fault(format string, args ...any) error {
	if n.source == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s:%d: %w", n.source, n.line, fmt.Errorf(format, args...))
}

// place gives "at FILE:LINE", or nothing for a node from the command line.
func (n *Node) place() string {
	if n.source == "" {
		return ""
	}
	return fmt.Sprintf("at %s:%d", n.source, n.line)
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
	if any(key) == any(node.Name) {
		return node.fault("two nodes are named %s: the other is %s", node.Name, cmp.Or(other.place(), "the one with the MAC "+other.MAC.String()))
	}
	return node.fault("%s cannot have %s %v: %s has it", node.Name, kind, key, other)
}

// nodeFaults gives the first fault of each node that has one.
func (s *Site) nodeFaults() iter.Seq2[*Node, error] {
	return func(yield func(*Node, error) bool) {
		count := len(s.Nodes)
		names, macs, addresses := make(takenBy[string], count), make(takenBy[MAC], count), make(takenBy[netip.Addr], count)
		for _, node := range s.Nodes {
			err := s.checkNode(node)
			if err != nil {
				err = node.fault("%s: %w", node.Name, err)
			}
			for _, mac := range node.MACs() {
				err = cmp.Or(err, macs.take("the MAC", mac, node))
			}
			err = cmp.Or(err, names.take("the name", node.Name, node), addresses.take("the address", node.IP, node))
			if err != nil && !yield(node, err) {
				return
			}
		}
	}
}

// check finds what is wrong between nodes, or between a node and the settings.
func (s *Site) check() error {
	count := len(s.Nodes)
	if count > MaxNodes {
		return fmt.Errorf("%d nodes are more than the limit of %d", count, MaxNodes)
	}
	if len(s.Columns) > MaxColumns {
		return fmt.Errorf("%d columns are more than the limit of %d", len(s.Columns), MaxColumns)
	}
	for _, err := range s.nodeFaults() {
		return err
	}
	return cmp.Or(s.checkAddresses(func(_ *Node, err error) error { return err }), s.checkRackItems(), s.checkQueueNodes(), s.checkPowerSaving())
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
