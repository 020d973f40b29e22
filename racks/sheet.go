package racks

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
)

// errorCell takes #N/A, #DIV/0! and the like, in any language: a row that starts with one is not a comment.
var errorCell = regexp.MustCompile(`^(#N/?[ADV]|#[¡¿]?[\p{Lu}/0]+[!?])[,;\t|]`)

// Sheet is a CSV file whose header has been found.
type Sheet struct {
	Source   string
	Title    []string // every line above the header
	Headings []string // as the file spells them

	separator rune
	body      string
}

// Record is a row or a comment line of a Sheet, or the reason why a line is neither.
type Record struct {
	Line    int
	Cells   []string // trimmed; the next record reuses the slice
	Comment string
	Err     error
}

// FindSheet takes for the header the first line whose cells isHeader accepts, with any common separator.
func FindSheet(source, text string, isHeader func(headings []string) bool) (*Sheet, error) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	sheet := &Sheet{Source: source, body: text}
	for sheet.body != "" && sheet.HeaderLine() <= maxTitleLines {
		var line string
		line, sheet.body, _ = strings.Cut(sheet.body, "\n")
		if len(text)-len(sheet.body) > maxTitleBytes {
			return nil, fmt.Errorf("%s: %w within the limit of %d MiB", source, ErrNoHeader, maxTitleBytes>>20)
		}
		if sheet.Headings, sheet.separator = splitHeader(line, isHeader); sheet.Headings != nil {
			return sheet, nil
		}
		sheet.Title = append(sheet.Title, line)
	}
	return nil, fmt.Errorf("%s: %w", source, ErrNoHeader)
}

// splitHeader splits line at the separator that gives most headings, of those that isHeader accepts.
func splitHeader(line string, isHeader func([]string) bool) (headings []string, separator rune) {
	for _, candidate := range separators {
		if strings.Count(line, string(candidate)) > maxRowCells {
			continue
		}
		cells, err := NewCSVReader(line, candidate).Read()
		if err != nil || (strings.HasPrefix(line, "#") && len(strings.Fields(cells[0])) > 1) {
			continue
		}
		if bare := strings.TrimPrefix(trimCells(cells)[0], "#"); slices.Contains(BaseColumns, ColumnName(bare)) {
			cells[0] = bare
		}
		if len(cells) > len(headings) && isHeader(cells) {
			headings, separator = cells, candidate
		}
	}
	return headings, separator
}

func trimCells(cells []string) []string {
	for i, cell := range cells {
		cells[i] = unguard(strings.TrimSpace(cell))
	}
	return cells
}

// HeaderLine gives the number of the header's line.
func (s *Sheet) HeaderLine() int { return len(s.Title) + 1 }

// Split reads one line as a row. It gives no cells if the line's quotes are wrong.
func (s *Sheet) Split(line string) []string {
	if strings.Count(line, string(s.separator)) > maxRowCells {
		return nil
	}
	cells, err := NewCSVReader(line, s.separator).Read()
	if err != nil {
		return nil
	}
	return trimCells(cells)
}

// Records reads what is below the header.
func (s *Sheet) Records() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		reader := NewCSVReader(s.body, s.separator)
		reader.Comment, reader.ReuseRecord = '#', true
		for linesRead := s.HeaderLine(); ; {
			start := reader.InputOffset()
			cells, err := reader.Read()
			text := s.body[start:reader.InputOffset()]
			record := Record{Line: linesRead, Cells: trimCells(cells)}
			for line := range strings.Lines(text) {
				record.Line++
				if line[0] != '#' && line != "\n" {
					break
				} else if line[0] == '#' && !yield(commentRecord(record.Line, line)) {
					return
				}
			}
			linesRead += strings.Count(text, "\n")
			if fault, ok := errors.AsType[*csv.ParseError](err); ok {
				record.Err = fault.Err
			}
			// After a stray quote, CheckRowSizes no longer vouches for the rows of a large file.
			if err == io.EOF || !yield(record) || err != nil && len(s.body) > maxRowBytes {
				return
			}
		}
	}
}

func commentRecord(number int, line string) Record {
	if match := errorCell.FindStringSubmatch(line); match != nil {
		return Record{Line: number, Err: fmt.Errorf("the row starts with the spreadsheet error %.80s", match[1])}
	}
	return Record{Line: number, Comment: strings.TrimSuffix(line, "\n")}
}
