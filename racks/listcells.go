package racks

import (
	"slices"
	"strings"
)

// ListColumns hold several items in a cell.
var ListColumns = []string{"groups", "outlet"}

// AddItems appends to a list cell of each node those of the items that it lacks.
func (s *Site) AddItems(nodes []*Node, column, items string) error {
	for i, node := range nodes {
		if err := s.SetCell(nodes[i:i+1], column, node.Get(column)+" "+items); err != nil {
			return err
		}
	}
	return nil
}

// RemoveItems takes the items out of a list cell of each node, and gives those that no node had.
func (s *Site) RemoveItems(nodes []*Node, column, items string) (absent []string, err error) {
	var spelled Node
	if err := spelled.Set(column, items); err != nil {
		return nil, err
	}
	unwanted, had := strings.Fields(spelled.Get(column)), map[string]bool{}
	for i, node := range nodes {
		kept := slices.DeleteFunc(strings.Fields(node.Get(column)), func(item string) bool {
			had[item] = true
			return slices.Contains(unwanted, item)
		})
		if err := s.SetCell(nodes[i:i+1], column, strings.Join(kept, " ")); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(unwanted, func(item string) bool { return had[item] }), nil
}
