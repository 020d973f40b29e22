package racks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"muster/racks/nodeset"
)

// Select gives the nodes that any of the sets names, in natural order.
// Names match in any case. A name or group that the site lacks is an error.
func (s *Site) Select(sets ...string) ([]*Node, error) {
	byName := make(map[string]*Node, len(s.Nodes))
	for _, node := range s.Nodes {
		byName[node.Name] = node
	}
	var nodes []*Node
	var unknown []string
	for _, set := range sets {
		names, err := nodeset.Expand(strings.ToLower(set), s.members)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if node := byName[name]; node != nil {
				nodes = append(nodes, node)
			} else {
				unknown = append(unknown, name)
			}
		}
	}
	if len(unknown) > 0 {
		return nil, fmt.Errorf("no such node in the site: %s", nodeset.Fold(unknown))
	}
	if len(sets) > 1 {
		slices.SortFunc(nodes, func(a, b *Node) int { return nodeset.Compare(a.Name, b.Name) })
	}
	return slices.Compact(nodes), nil
}

func (s *Site) members(group string) (names []string, err error) {
	rack := -1
	if match := rackGroup.FindStringSubmatch(group); match != nil {
		rack, _ = strconv.Atoi(match[1])
	}
	for _, node := range s.Nodes {
		if group == "all" || (rack > 0 && node.Rack == rack) || slices.Contains(node.Groups, group) {
			names = append(names, node.Name)
		}
	}
	if _, declared := s.Groups[group]; names == nil && group != "all" && !declared {
		return nil, fmt.Errorf("no such group in the site: @%s", group)
	}
	return names, nil
}

// Names lists the nodes' names.
func Names(nodes []*Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return names
}

// Fold writes the nodes as one node set.
func Fold(nodes []*Node) string { return nodeset.Fold(Names(nodes)) }

// ByRack sorts the nodes into racks. Those without one are under 0.
func ByRack(nodes []*Node) map[int][]*Node {
	byRack := map[int][]*Node{}
	for _, node := range nodes {
		byRack[node.Rack] = append(byRack[node.Rack], node)
	}
	return byRack
}
