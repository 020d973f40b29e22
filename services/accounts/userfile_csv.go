package accounts

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"muster/racks"
)

const (
	separators     = ",;\t|"
	maxTitleLines  = 50
	maxUserColumns = 200
)

// header is the line that names the columns.
type header struct {
	index           int
	separator       rune
	cells, meanings []string
}

// findHeader picks, of the first lines and the separators, the pair that gives a name column and the most other known ones.
func findHeader(lines []string, columns map[string]string) (best header, found bool) {
	most := 0
	for i, line := range lines[:min(len(lines), maxTitleLines)] {
		if passwdLine.MatchString(line) && strings.Count(line, ":") >= 6 {
			break
		}
		for _, separator := range separators {
			cells, _ := racks.NewCSVReader(line, separator).Read()
			meant := meanings(cells, columns)
			if known := len(without(meant, []string{""})); slices.Contains(meant, "name") && known > most {
				best, most = header{i, separator, cells, meant}, known
			}
		}
	}
	return best, most > 0
}

func (f *UserFile) readCSV(lines []string, columns map[string]string) (found bool, _ error) {
	head, found := findHeader(lines, columns)
	if !found {
		return false, nil
	} else if err := f.describeHeader(head, columns); err != nil {
		return true, fmt.Errorf("line %d: %w", head.index+1, err)
	}
	for i, line := range lines[:head.index] {
		if strings.Trim(line, separators+` "`) != "" {
			f.note("line %d is above the header, and was skipped", i+1)
		}
	}
	reader := racks.NewCSVReader(strings.Join(lines[head.index+1:], "\n"), head.separator)
	for len(f.rows)+len(f.faults) <= maxUserRows {
		cells, err := reader.Read()
		if err == io.EOF {
			break
		} else if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			f.addFault(head.index+1+fault.StartLine, fault.Err)
			continue
		}
		line, _ := reader.FieldPos(0)
		f.readRow(head, head.index+1+line, cells)
	}
	return true, nil
}

func (f *UserFile) describeHeader(head header, columns map[string]string) error {
	if len(head.cells) > maxUserColumns {
		return fmt.Errorf("more than the limit of %d columns", maxUserColumns)
	}
	for _, theirs := range racks.SortedKeys(columns) {
		if !slices.ContainsFunc(head.cells, func(cell string) bool { return racks.HeadingKey(cell) == theirs }) {
			return fmt.Errorf("the header has no column %.80q", theirs)
		}
	}
	for i, meaning := range head.meanings {
		if first := slices.Index(head.meanings, meaning); meaning != "" && first < i {
			return fmt.Errorf("the columns %.80q and %.80q both mean %s; pass --column THEIRS=%s for one", head.cells[first], head.cells[i], meaning, ignored)
		} else if heading := strings.TrimSpace(head.cells[i]); heading != "" {
			f.note("column %.80q: %s", heading, cmp.Or(meaning, "not imported"))
		}
	}
	return nil
}

func (f *UserFile) readRow(head header, line int, cells []string) {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	if strings.Join(cells, "") == "" {
		return
	} else if strings.HasPrefix(cells[0], "#") {
		f.note("line %d starts with #, and was skipped", line)
		return
	} else if slices.EqualFunc(cells, head.cells, func(a, b string) bool { return a == strings.TrimSpace(b) }) {
		f.note("line %d repeats the header, and was skipped", line)
		return
	}
	row, faults := userRow{line: line}, len(f.faults)
	nameParts := map[string]string{}
	for i, cell := range cells {
		if cell == "" {
			continue
		} else if i >= len(head.cells) || strings.TrimSpace(head.cells[i]) == "" {
			// The cells may have shifted, so that any of them is a password. None is read.
			f.faults = f.faults[:faults]
			f.addFault(line, fmt.Errorf("column %d has no heading; a cell that holds %q needs quotes", i+1, head.separator))
			return
		} else if head.meanings[i] == "" {
			continue
		}
		if err := row.set(head.meanings[i], cell); err != nil {
			f.addFault(line, fmt.Errorf("column %.80q: %w", head.cells[i], err))
		}
		nameParts[head.meanings[i]] = cell
	}
	if joined := strings.Join(strings.Fields(nameParts["first_name"]+" "+nameParts["last_name"]), " "); joined != "" && row.change.FullName == nil {
		row.change.FullName = &joined
	}
	if len(f.faults) > faults {
		return
	} else if row.name == "" {
		f.addFault(line, errors.New("the name is missing"))
		return
	}
	f.rows = append(f.rows, row)
}
