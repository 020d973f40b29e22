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
	s.Patch, s.Masked = patch{settings, nodes}, inSettings || inNodes
	s.Summary = abridge(strings.Join(append(describeNodes(nodes, before.Nodes, after.Nodes), describeSettings(settings, before.Settings)...), "; "), maxSummary)
	if s.Summary == "" {
		s.Summary = "left the site as it was"
	}
	return exact
}

// describeNodes also gives the hunks their headings.
func describeNodes(changes hunks, before, after string) (parts []string) {
	if len(changes) == 0 {
		return nil
	}
	_, columnsBefore := racks.FindHeader(before)
	_, columnsAfter := racks.FindHeader(after)
	var gone, come []string
	for i, h := range changes {
		changes[i].Heading = abridge(strings.Join(columnsAfter, ","), maxSummary)
		gone, come = append(gone, h.Old...), append(come, h.New...)
	}
	counts := []string{fmt.Sprintf("%s: %d lines out, %d in", racks.NodesFile, len(gone), len(come))}
	if len(gone)+len(come) > maxNamedLines {
		return counts
	}
	was, is, verbs := rowsOf(before, columnsBefore, gone), rowsOf(after, columnsAfter, come), map[string][]string{}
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

// rowsOf reads some lines of a nodes.csv, and gives each node's filled cells as one text, by name.
func rowsOf(file string, columns, lines []string) map[string]string {
	header, _ := racks.FindHeader(file)
	rows, nameAt := map[string]string{}, slices.Index(columns, "name")
	for _, line := range lines {
		table, err := racks.ReadTable("", header+"\n"+line)
		if err != nil || len(table.Rows) != 1 || nameAt < 0 || nameAt >= len(table.Rows[0].Cells) || strings.TrimRight(line, "\r\n") == header || line == mask+"\n" {
			continue
		}
		var filled []string
		for i, cell := range table.Rows[0].Cells {
			if cell != "" {
				filled = append(filled, columns[i]+"="+cell)
			}
		}
		slices.Sort(filled)
		if name := strings.ToLower(table.Rows[0].Cells[nameAt]); racks.CheckHostName(name) == nil {
			rows[name] = strings.Join(filled, "\n")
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
