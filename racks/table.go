package racks

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	// MaxNodes is the most nodes that a site or an import may hold.
	MaxNodes = 100_000

	// MaxColumns is the most columns that they may have.
	MaxColumns = 200

	maxTitleLines = 1000
	separators    = ",;\t|"
)

// ErrNoHeader says that a text is not a table of nodes.
var ErrNoHeader = errors.New(`no header line with a "mac" column`)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Table is a list of nodes as a file gave it, not yet checked.
type Table struct {
	Source  string // the file, for messages; empty for the command line
	Columns []string
	Rows    []Row
	Title   []string // the lines above the header
	Footer  []string // the comment lines below the last row

	// Faults are the lines of an import that gave no row. Import refuses the table for them.
	Faults Faults

	cells int // as Add counts them
}

// Row is one node of a Table. It may have fewer cells than the table has columns.
type Row struct {
	Line     int
	Cells    []string
	Comments []string // the comment lines above it
}

// ReadTable reads CSV with any common separator. The header is the first line that names a MAC column.
func ReadTable(source, text string) (*Table, error) {
	sheet, err := FindSheet(source, text, hasMACColumn)
	if err != nil {
		return nil, err
	}
	table := &Table{Source: source}
	for _, line := range sheet.Title {
		if strings.Trim(line, separators+` "`) != "" {
			table.Title = append(table.Title, line)
		}
	}
	if err := table.setColumns(columnNames(sheet.Headings)); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", source, sheet.HeaderLine(), err)
	}
	return table, table.readRows(sheet)
}

func columnNames(headings []string) []string {
	columns := make([]string, len(headings))
	for i, heading := range headings {
		columns[i] = ColumnName(heading)
	}
	return columns
}

func hasMACColumn(headings []string) bool { return slices.Contains(columnNames(headings), "mac") }

// readHeader gives the columns of a line that could head nodes.csv.
func readHeader(line string) (columns []string, separator rune) {
	if headings, separator := splitHeader(line, hasMACColumn); headings != nil {
		return columnNames(headings), separator
	}
	return nil, 0
}

// NewCSVReader reads rows of any width, as people type them.
func NewCSVReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

func (t *Table) setColumns(columns []string) error {
	for columns[len(columns)-1] == "" {
		columns = columns[:len(columns)-1]
	}
	if len(columns) > MaxColumns {
		return fmt.Errorf("more than the limit of %d columns", MaxColumns)
	}
	for i, column := range columns {
		if first := slices.Index(columns, column); column != "" && first < i {
			return fmt.Errorf("columns %d and %d both mean %.80q: rename one", first+1, i+1, column)
		}
	}
	t.Columns = columns
	return nil
}

func (t *Table) readRows(sheet *Sheet) error {
	if err := sheet.CheckRowSizes(); err != nil {
		return err
	}
	t.Rows = make([]Row, 0, min(strings.Count(sheet.body, "\n")+1, MaxNodes))
	for record := range sheet.Records() {
		if record.Err == nil && record.Comment != "" {
			t.Footer = append(t.Footer, record.Comment)
		} else if record.Err == nil {
			record.Err = t.addRow(record.Line, record.Cells)
		}
		if record.Err != nil {
			return fmt.Errorf("%s:%d: %w", t.Source, record.Line, record.Err)
		}
	}
	return nil
}

func (t *Table) addRow(line int, cells []string) error {
	filled := 0
	for i, cell := range cells {
		if cell == "" {
			continue
		}
		filled = i + 1
		if i >= len(t.Columns) || t.Columns[i] == "" {
			return fmt.Errorf("%.80q is in column %d, which has no heading", cell, i+1)
		}
	}
	if filled == 0 {
		return nil
	}
	return t.Add(line, cells[:filled]...)
}

// node reads a row's cells. Empty ones leave the node's field unset.
func (t *Table) node(row Row) (*Node, error) {
	node := &Node{source: t.Source, line: row.Line}
	for i, cell := range row.Cells {
		if cell == "" {
			continue
		}
		if err := node.Set(t.Columns[i], cell); err != nil {
			return nil, node.fault("%w", err)
		}
	}
	if node.MAC == (MAC{}) {
		return nil, node.fault("the MAC is missing")
	}
	return node, nil
}
