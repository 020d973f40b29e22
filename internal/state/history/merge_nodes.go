package history

import (
	"cmp"
	"fmt"
	"slices"

	"muster/racks"
)

// mergeNodes takes the change from before to after out of now, cell by cell, so that it does not matter
// if nodes have since been renamed or sorted, or the file has new columns.
func mergeNodes(before, after, now string) (merged string, conflicts []string) {
	if after == now {
		return before, nil
	} else if before == after {
		return now, nil
	}
	was, errWas := racks.ParseNodes(before)
	became, errBecame := racks.ParseNodes(after)
	is, errIs := racks.ParseNodes(now)
	if err := cmp.Or(errWas, errBecame, errIs); err != nil {
		return now, []string{err.Error()}
	}
	untouched := is.NodesText()
	m := nodeMerge{was: was, became: became, is: is, origin: match(became, was), heir: match(became, is)}
	m.revertCells()
	m.restoreRemoved()
	m.dropNewColumns()
	if len(m.conflicts) > 0 {
		return now, m.conflicts
	}
	// Where merging lines comes to the same, it also takes back comments, and keeps the file's own spelling.
	if lines, ok := mergeLines(before, after, now); ok {
		if parsed, err := racks.ParseNodes(lines); err == nil && slices.Equal(parsed.CSV(parsed.Nodes), is.CSV(is.Nodes)) {
			return lines, nil
		}
	}
	if is.NodesText() == untouched {
		return now, nil
	}
	return is.NodesText(), nil
}

// nodeMerge changes is.
type nodeMerge struct {
	was, became, is *racks.Site
	origin, heir    map[*racks.Node]*racks.Node // of each node of became, in was and in is
	conflicts       []string
}

func (m *nodeMerge) conflict(format string, args ...any) {
	m.conflicts = append(m.conflicts, fmt.Sprintf(format, args...))
}

// match finds each node in another version of the site: by its MAC, or after a board swap by its name.
// A hand edit may have put a line in twice, so each node is matched once.
func match(from, in *racks.Site) map[*racks.Node]*racks.Node {
	found, taken := map[*racks.Node]*racks.Node{}, map[*racks.Node]bool{}
	for _, key := range []func(*racks.Node) string{
		func(node *racks.Node) string { return node.Get("mac") + node.Name },
		func(node *racks.Node) string { return node.Get("mac") },
		func(node *racks.Node) string { return node.Name },
	} {
		free := map[string]*racks.Node{}
		for _, node := range slices.Backward(in.Nodes) {
			if !taken[node] {
				free[key(node)] = node
			}
		}
		for _, node := range from.Nodes {
			if other := free[key(node)]; other != nil && found[node] == nil && !taken[other] {
				found[node], taken[other] = other, true
			}
		}
	}
	return found
}

// differences lists the columns in which two nodes differ.
func (m *nodeMerge) differences(a, b *racks.Node) (columns []string) {
	for _, site := range []*racks.Site{m.was, m.became, m.is} {
		for _, column := range site.Columns {
			if a.Get(column) != b.Get(column) && !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		}
	}
	return columns
}

// revertCells also takes out the nodes that the change added.
func (m *nodeMerge) revertCells() {
	var added []*racks.Node
	for _, node := range m.became.Nodes {
		origin, heir := m.origin[node], m.heir[node]
		if origin == nil && heir != nil {
			if since := m.differences(node, heir); len(since) > 0 {
				m.conflict("%s, which it added, has had its %s changed since; `muster node remove` removes it all the same", node.Name, since[0])
			}
			added = append(added, heir)
		}
		if origin == nil {
			continue
		}
		for _, column := range m.differences(origin, node) {
			if heir == nil {
				m.conflict("%s has been removed since", node.Name)
				break
			} else if cell := heir.Get(column); cell != node.Get(column) && cell != origin.Get(column) {
				m.conflict("%s has had its %s changed again", node.Name, column)
			} else if err := m.is.SetCell([]*racks.Node{heir}, column, origin.Get(column)); err != nil {
				m.conflict("%s: %v", node.Name, err)
			}
		}
	}
	m.is.Remove(added)
}

// restoreRemoved puts each node that the change removed behind the one that it used to follow.
func (m *nodeMerge) restoreRemoved() {
	today := map[*racks.Node]*racks.Node{} // of the nodes that the change kept; nil if one has left since
	for node, origin := range m.origin {
		today[origin] = m.heir[node]
	}
	byMAC := map[racks.MAC]*racks.Node{}
	for _, node := range m.is.Nodes {
		byMAC[node.MAC] = node
	}
	behind := map[*racks.Node][]*racks.Node{}
	var previous *racks.Node
	for _, node := range m.was.Nodes {
		if heir, kept := today[node]; kept {
			previous = cmp.Or(heir, previous)
		} else if back := byMAC[node.MAC]; back == nil {
			behind[previous] = append(behind[previous], node)
		} else if len(m.differences(node, back)) > 0 {
			m.conflict("the MAC of %s, which it removed, has been added again as %s", node.Name, back.Name)
		}
	}
	m.is.Insert(behind, m.was.Columns)
}

func (m *nodeMerge) dropNewColumns() {
	m.is.Columns = slices.DeleteFunc(m.is.Columns, func(column string) bool {
		return slices.Contains(m.became.Columns, column) && !slices.Contains(m.was.Columns, column) &&
			!slices.ContainsFunc(m.is.Nodes, func(node *racks.Node) bool { return node.Get(column) != "" })
	})
}
