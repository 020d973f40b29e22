package racks

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A table's use of memory depends on these counts far more than on its size.
const (
	maxCells        = 2_500_000
	maxCommentLines = 500_000
	// maxRowCells lets a spreadsheet write all of its 16,384 columns, most of them empty.
	maxRowCells = 20_000
	// maxRowBytes holds MaxColumns full cells, even if quoting doubles each.
	maxRowBytes   = 2 << 20
	maxTitleBytes = 1 << 20
)

// Add appends a copy of cells as a row, unless that passes a limit. There is a column for each cell.
func (t *Table) Add(line int, cells ...string) error {
	if len(t.Rows) == MaxNodes {
		return fmt.Errorf("more than the limit of %d nodes", MaxNodes)
	}
	t.cells += len(cells)
	for i, cell := range cells {
		if len(cell) > maxCell {
			return fmt.Errorf("%.80s is longer than %d bytes", t.Columns[i], maxCell)
		}
		if t.Columns[i] == "groups" || t.Columns[i] == "outlet" {
			t.cells += max(countListItems(cell)-1, 0)
		}
	}
	if t.cells > maxCells {
		return fmt.Errorf("more than the limit of %d cells, counting each group and outlet as one", maxCells)
	}
	t.Rows = append(t.Rows, Row{Line: line, Cells: slices.Clone(cells), Comments: t.Footer})
	t.Footer = nil
	return nil
}

func countListItems(cell string) (count int) {
	for range strings.FieldsFuncSeq(cell, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|", r) }) {
		count++
	}
	return count
}

// CheckRowSizes goes before Records, which holds a whole row at some 40 bytes a cell.
func (s *Sheet) CheckRowSizes() error {
	var comments, rowLine, rowBytes, rowCells int
	number, quoted := s.HeaderLine(), false
	for line := range strings.Lines(s.body) {
		number++
		if !quoted {
			rowLine, rowBytes, rowCells = number, 0, 1
		}
		if !quoted && line[0] == '#' {
			comments++
		} else {
			for _, char := range []byte(line) {
				if char == '"' {
					quoted = !quoted
				} else if rune(char) == s.separator && !quoted {
					rowCells++
				}
			}
		}
		switch rowBytes += len(line); {
		case comments > maxCommentLines:
			return fmt.Errorf("%s:%d: more than the limit of %d comment lines", s.Source, number, maxCommentLines)
		case rowCells > maxRowCells:
			return fmt.Errorf("%s:%d: the row has more than the limit of %d cells", s.Source, rowLine, maxRowCells)
		case rowBytes > maxRowBytes:
			return fmt.Errorf("%s:%d: the row is longer than the limit of %d MiB; is a quote left open?", s.Source, rowLine, maxRowBytes>>20)
		}
	}
	return nil
}
