package racks

import (
	"bytes"
	"encoding/csv"
	"strings"
)

// CSV writes nodes as nodes.csv has them, without its comments.
func (s *Site) CSV(nodes []*Node) []byte { return s.encode(nodes, false) }

func (s *Site) encode(nodes []*Node, withComments bool) []byte {
	var out bytes.Buffer
	writer := csv.NewWriter(&out)
	comment := func(lines []string) {
		if withComments && len(lines) > 0 {
			writer.Flush()
			out.WriteString(strings.Join(lines, "\n") + "\n")
		}
	}
	cells := make([]string, len(s.Columns))
	row := func(cell func(column string) string) {
		for i, column := range s.Columns {
			cells[i] = guard(cell(column))
		}
		_ = writer.Write(cells) // a buffer takes every write
	}
	comment(s.title)
	row(func(column string) string { return column })
	for _, node := range nodes {
		comment(node.comments)
		row(node.Get)
	}
	comment(s.footer)
	writer.Flush()
	return out.Bytes()
}

// guard puts an apostrophe before a cell that a spreadsheet would run as a formula.
func guard(cell string) string {
	if looksLikeFormula(cell) {
		return "'" + cell
	}
	return cell
}

func unguard(cell string) string {
	if bare, guarded := strings.CutPrefix(cell, "'"); guarded && looksLikeFormula(bare) {
		return bare
	}
	return cell
}

func looksLikeFormula(cell string) bool {
	cell = strings.TrimLeft(cell, "'")
	return cell != "" && strings.ContainsRune("=+-@", rune(cell[0]))
}
