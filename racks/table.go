package racks

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	// MaxNodes is the most nodes that a site or an import may hold.
	MaxNodes = 100_000

	maxColumns    = 200
	maxTitleLines = 1000
	separators    = ",;\t|"
)

// ErrNoHeader says that a text is not a table of nodes.
var ErrNoHeader = errors.New(`no header line with a "mac" column`)

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// errorCell takes #N/A, #DIV/0! and the like, in any language: a row that starts with one is not a comment.
	errorCell = regexp.MustCompile(`^(#N/?[ADV]|#[¡¿]?[\p{Lu}/0]+[!?])[,;\t|]`)
)

// Table is a list of nodes as a file gave it, not yet checked.
type Table struct {
	Source  string // the file, for messages; empty for the command line
	Columns []string
	Rows    []Row
	Title   []string // the lines above the header
	Footer  []string // the comment lines below the last row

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
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	table := &Table{Source: source}
	for number, size := 1, len(text); text != "" && number <= maxTitleLines; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if size-len(text) > maxTitleBytes {
			return nil, fmt.Errorf("%s: %w within the limit of %d MiB", source, ErrNoHeader, maxTitleBytes>>20)
		}
		if columns, separator := readHeader(line); columns != nil {
			if err := table.setColumns(columns); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", source, number, err)
			}
			return table, table.readRows(text, separator, number)
		}
		if strings.Trim(line, separators+` "`) != "" {
			table.Title = append(table.Title, line)
		}
	}
	return nil, fmt.Errorf("%s: %w", source, ErrNoHeader)
}

// readHeader splits line at the separator that gives most columns, if one of them is the MAC.
func readHeader(line string) (columns []string, separator rune) {
	for _, candidate := range separators {
		if strings.Count(line, string(candidate)) > maxRowCells {
			continue
		}
		cells, err := newReader(line, candidate).Read()
		if err != nil || (strings.HasPrefix(line, "#") && len(strings.Fields(cells[0])) > 1) {
			continue
		}
		for i, cell := range cells {
			cells[i] = ColumnName(unguard(cell))
		}
		if bare := ColumnName(strings.TrimPrefix(cells[0], "#")); slices.Contains(BaseColumns, bare) {
			cells[0] = bare
		}
		if slices.Contains(cells, "mac") && len(cells) > len(columns) {
			columns, separator = cells, candidate
		}
	}
	return columns, separator
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

func (t *Table) setColumns(columns []string) error {
	for columns[len(columns)-1] == "" {
		columns = columns[:len(columns)-1]
	}
	if len(columns) > maxColumns {
		return fmt.Errorf("more than the limit of %d columns", maxColumns)
	}
	for i, column := range columns {
		if first := slices.Index(columns, column); column != "" && first < i {
			return fmt.Errorf("columns %d and %d both mean %.80q: rename one", first+1, i+1, column)
		}
	}
	t.Columns = columns
	return nil
}

func (t *Table) readRows(text string, separator rune, headerLine int) error {
	if err := t.checkRowSizes(text, separator, headerLine); err != nil {
		return err
	}
	reader := newReader(text, separator)
	reader.Comment, reader.ReuseRecord = '#', true
	t.Rows = make([]Row, 0, min(strings.Count(text, "\n")+1, MaxNodes))
	for {
		start := reader.InputOffset()
		cells, err := reader.Read()
		for _, comment := range leadingComments(text[start:reader.InputOffset()]) {
			if match := errorCell.FindStringSubmatch(comment); match != nil {
				line := headerLine + LineAt(text, int(start)+strings.Index("\n"+text[start:], "\n"+comment))
				return fmt.Errorf("%s:%d: the row starts with the spreadsheet error %.80s", t.Source, line, match[1])
			}
			t.Footer = append(t.Footer, comment)
		}
		if err == io.EOF {
			return nil
		}
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("%s:%d: %w", t.Source, headerLine+fault.StartLine, fault.Err)
		}
		line, _ := reader.FieldPos(0)
		if err := t.addRow(headerLine+line, cells); err != nil {
			return fmt.Errorf("%s:%d: %w", t.Source, headerLine+line, err)
		}
	}
}

func (t *Table) addRow(line int, cells []string) error {
	filled := 0
	for i, cell := range cells {
		cells[i] = unguard(strings.TrimSpace(cell))
		if cells[i] == "" {
			continue
		}
		filled = i + 1
		if i >= len(t.Columns) || t.Columns[i] == "" {
			return fmt.Errorf("%.80q is in column %d, which has no heading", cells[i], i+1)
		}
	}
	if filled == 0 {
		return nil
	}
	return t.Add(line, cells[:filled]...)
}

func leadingComments(text string) (comments []string) {
	for line := range strings.Lines(text) {
		if line[0] == '#' {
			comments = append(comments, strings.TrimSuffix(line, "\n"))
		} else if line != "\n" {
			break
		}
	}
	return comments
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
