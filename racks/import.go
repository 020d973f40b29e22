package racks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Imported is what a table did to the site.
type Imported struct {
	Added   []*Node
	ByRow   []*Node                // the node that each row made or matched
	Changes map[*Node][]CellChange // of the nodes that the site had
}

// CellChange is one cell that an import changed.
type CellChange struct{ Column, Old, New string }

// Import adds a table's rows as new nodes, choosing the names and addresses that
// they lack. A row that gives no rack takes its name's, or else rack (0 for none).
func (s *Site) Import(table *Table, rack int) ([]*Node, error) {
	imported, err := s.takeRows(table, rack, make([]*Node, len(table.Rows)))
	if err != nil {
		return nil, err
	}
	return imported.Added, table.Faults.Err()
}

// ImportFile is Import with an error that names every bad line, clashes between nodes included.
// With update, a row that has the MAC of one of the site's nodes, or else its name, changes that node.
func (s *Site) ImportFile(table *Table, rack int, update bool) (*Imported, error) {
	matches, advice := s.matchRows(table), ""
	if !update && slices.ContainsFunc(matches, func(node *Node) bool { return node != nil }) {
		matches, advice = make([]*Node, len(matches)), "\nto change nodes that the site has already, give --update"
	}
	imported, err := s.takeRows(table, rack, matches)
	if err != nil {
		return nil, err
	}
	s.findClashes(&table.Faults)
	if err := table.Faults.Err(); err != nil {
		return nil, fmt.Errorf("%w%s", err, advice)
	}
	return imported, nil
}

// matchRows gives the site's node for each row, or nil. MACs go first, so that two nodes can swap names.
func (s *Site) matchRows(table *Table) []*Node {
	byMAC, byName := make(map[MAC]*Node, len(s.Nodes)), make(map[string]*Node, len(s.Nodes))
	for _, node := range s.Nodes {
		byName[node.Name] = node
		for _, mac := range node.MACs() {
			byMAC[mac] = node
		}
	}
	matches := make([]*Node, len(table.Rows))
	for i, row := range table.Rows {
		mac, _ := ParseMAC(table.Cell(row, "mac")) // a bad one matches nothing, and is reported later
		if matches[i] = byMAC[mac]; matches[i] != nil && table.Cell(row, "name") != "" {
			delete(byName, matches[i].Name)
		}
	}
	for i, row := range table.Rows {
		matches[i] = cmp.Or(matches[i], byName[strings.ToLower(table.Cell(row, "name"))])
	}
	return matches
}

// takeRows changes each row's match, or adds a node. Bad rows go to the table's Faults.
func (s *Site) takeRows(table *Table, rack int, matches []*Node) (*Imported, error) {
	if len(table.Rows) == 0 {
		return nil, cmp.Or(table.Faults.Err(), fmt.Errorf("%s lists no nodes", table.Source))
	}
	if rack < 0 || rack > maxRack {
		return nil, fmt.Errorf("rack %d is not from 1 to %d", rack, maxRack)
	}
	imported := &Imported{ByRow: matches, Changes: map[*Node][]CellChange{}}
	changedOn := map[*Node]int{}
	for i, row := range table.Rows {
		given, sound := table.readRow(row)
		match := matches[i]
		switch {
		case !sound:
		case match == nil && given.MAC == (MAC{}):
			table.Faults.Add(row.Line, given.fault("the MAC is missing"))
		case match == nil:
			namedRack, _ := splitNodeName(given.Name)
			if namedRack > maxRack {
				namedRack = 0
			}
			given.Rack = cmp.Or(given.Rack, namedRack, rack)
			imported.Added, imported.ByRow[i] = append(imported.Added, given), given
		case changedOn[match] != 0:
			table.Faults.Add(row.Line, given.fault("line %d is about %s too", changedOn[match], match.Name))
		default:
			changedOn[match] = row.Line
			if changes := match.update(given, table, row); changes != nil {
				imported.Changes[match] = changes
			}
		}
	}
	if len(imported.Added)+len(imported.Changes) > 0 {
		s.addColumns(table.Columns...)
		s.Nodes, s.nodesChanged = append(s.Nodes, imported.Added...), true
	}
	if err := newAllocator(s).complete(imported.Added); err != nil {
		table.Faults.Add(table.Rows[len(table.Rows)-1].Line, err)
		return nil, table.Faults.Err()
	}
	s.resolve(slices.DeleteFunc(slices.Clone(imported.ByRow), func(node *Node) bool { return node == nil }))
	return imported, nil
}

// readRow is node for an import: it reports every bad cell, and allows a row without a MAC.
func (t *Table) readRow(row Row) (node *Node, sound bool) {
	node, before := &Node{source: t.Source, line: row.Line}, t.Faults.Count
	for i, cell := range row.Cells {
		if cell == "" {
			continue
		}
		if err := node.Set(t.Columns[i], cell); err != nil {
			t.Faults.Add(row.Line, node.fault("%w", err))
		}
	}
	return node, t.Faults.Count == before
}

// update takes from given the cells that its row fills.
func (n *Node) update(given *Node, table *Table, row Row) (changes []CellChange) {
	// A switch may have seen the node on its other port, which is no reason to change the one that it boots from.
	bySecondMAC := given.Get("mac") == n.Get(secondMAC) && given.Get(secondMAC) == ""
	for i, cell := range row.Cells {
		column := table.Columns[i]
		if cell == "" || given.Get(column) == n.Get(column) || column == "mac" && bySecondMAC {
			continue
		}
		changes = append(changes, CellChange{column, n.Get(column), given.Get(column)})
		_ = n.Set(column, cell) // given has taken it
		n.source, n.line = given.source, given.line
	}
	return changes
}

// findClashes is check for the faults that a line of nodes causes, and goes on after each.
func (s *Site) findClashes(faults *Faults) {
	reported := map[*Node]bool{nil: true} // one fault a node, since others often follow from it
	report := func(node *Node, err error) error {
		if !reported[node] {
			reported[node] = true
			faults.Add(node.line, err)
		}
		return nil
	}
	for node, err := range s.nodeFaults() {
		_ = report(node, err)
	}
	_ = s.checkAddresses(report) // check finds again what is no node's fault
	items := s.RackItems()
	units, wires := make(holders[position], len(items)), holders[string]{}
	for i, item := range items {
		if err := cmp.Or(s.takeUnits(units, &items[i]), s.takeWires(wires, &items[i])); err != nil {
			_ = report(item.Node, err)
		}
	}
}

// Cell gives a row's cell in a column, which the table need not have.
func (t *Table) Cell(row Row, column string) string {
	if i := slices.Index(t.Columns, column); i >= 0 && i < len(row.Cells) {
		return row.Cells[i]
	}
	return ""
}
