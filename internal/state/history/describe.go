package history

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"muster/racks"
	"muster/racks/nodeset"
)

const (
	// maxNamedLines is the most changed lines for which the summary names nodes.
	maxNamedLines = 2000
	maxSummary    = 200
)

// describe fills in an entry for the change between two texts, and gives the exact patch.
func (s *stored) describe(before, after racks.Text) (exact patch) {
	exact = patch{diff(before.Settings, after.Settings), diff(before.Nodes, after.Nodes)}
	settings, inSettings := exact.Settings.masked(maskPlainLine, maskPlainLine)
	nodes, inNodes := exact.Nodes.masked(nodesMasker(before.Nodes), nodesMasker(after.Nodes))
	_, columns := racks.FindHeader(after.Nodes)
	for i := range nodes {
		nodes[i].Heading = abridge(strings.Join(columns, ","), maxSummary)
	}
	s.Patch, s.Masked = patch{settings, nodes}, inSettings || inNodes
	s.Summary = abridge(strings.Join(append(describeNodes(exact.Nodes, before.Nodes, after.Nodes), describeSettings(settings, before.Settings)...), "; "), maxSummary)
	if s.Summary == "" {
		s.Summary = "left the site as it was"
	}
	return exact
}

// describeNodes names the nodes that changed, or else counts the lines.
func describeNodes(changes hunks, before, after string) (parts []string) {
	if len(changes) == 0 {
		return nil
	}
	var gone, come []string
	for _, h := range changes {
		gone, come = append(gone, h.Old...), append(come, h.New...)
	}
	counts := []string{fmt.Sprintf("%s: %d lines out, %d in", racks.NodesFile, len(gone), len(come))}
	if len(gone)+len(come) > maxNamedLines {
		return counts
	}
	withHeader := func(file string, lines []string) string {
		header, _ := racks.FindHeader(file)
		return header + "\n" + strings.Join(lines, "")
	}
	was, is, verbs := rowsOf(withHeader(before, gone)), rowsOf(withHeader(after, come)), map[string][]string{}
	if was == nil || is == nil { // the lines hold the header, or part of a row
		was, is = rowsOf(before), rowsOf(after)
	}
	for name, cells := range was {
		if is[name] == "" {
			verbs["removed"] = append(verbs["removed"], name)
		} else if is[name] != cells {
			verbs["changed"] = append(verbs["changed"], name)
		}
	}
	for name := range is {
		if was[name] == "" {
			verbs["added"] = append(verbs["added"], name)
		}
	}
	for _, verb := range racks.SortedKeys(verbs) {
		parts = append(parts, verb+" "+nodeset.Fold(verbs[verb]))
	}
	if len(parts) == 0 {
		return counts
	}
	return parts
}

// rowsOf gives each node's filled cells as one text, by name, or nil if the text is no nodes.csv.
func rowsOf(text string) map[string]string {
	part, err := racks.ParseNodes(text)
	if err != nil {
		return nil
	}
	rows := map[string]string{}
	for _, node := range part.Nodes {
		for _, column := range slices.Sorted(slices.Values(part.Columns)) {
			if cell := node.Get(column); cell != "" {
				rows[node.Name] += column + "=" + cell + "\n"
			}
		}
	}
	return rows
}

var tableHeader = regexp.MustCompile(`^\s*(\[\[?[^\]#=]+\]\]?)`)

// describeSettings names the tables that changed, and gives the hunks their headings.
func describeSettings(changes hunks, before string) []string {
	if len(changes) == 0 {
		return nil
	}
	lines, done, heading, touched := linesOf(before), 0, "", map[string]bool{}
	tableAt := func(line, table string) string {
		if match := tableHeader.FindStringSubmatch(line); match != nil {
			return match[1]
		}
		return table
	}
	for i, h := range changes {
		for _, line := range lines[done:h.At] {
			heading = tableAt(line, heading)
		}
		changes[i].Heading, done = heading, h.At
		for _, side := range [][]string{h.Old, h.New} {
			table := heading
			for _, line := range side {
				table = tableAt(line, table)
				if text := strings.TrimSpace(line); text != "" && text[0] != '#' {
					touched[table] = true
				}
			}
		}
	}
	return []string{strings.Join(strings.Fields(racks.SettingsFile+" "+strings.Join(racks.SortedKeys(touched), " ")), " ")}
}

func abridge(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "..."
}
