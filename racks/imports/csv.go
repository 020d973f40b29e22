package imports

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"muster/racks"
)

var (
	// numberSign starts a cell such as the asset number #1042.
	numberSign = regexp.MustCompile(`^#\pL{0,3}-?\d`)
	// passwordInText finds one in a remark or a URL.
	passwordInText = regexp.MustCompile(`(?i)(pass(word|wd)|\bpwd?)\s*([:=]|\sis\s)|://[^/:@\s]*:[^/\s]*@`)
)

func holdsPassword(cell string) bool {
	// The pattern alone would double the time of a large import.
	mayMatch := strings.ContainsAny(cell, ":=") && (strings.ContainsAny(cell, "wW") || strings.Contains(cell, "@")) || strings.Contains(cell, " is ")
	return mayMatch && passwordInText.MatchString(cell)
}

// findSheet looks for the surest sign of a header first, so that a title is not taken for one.
func (r *reader) findSheet(text string) (sheet *racks.Sheet, err error) {
	has := func(headings []string, meaning func(string) string, ours string) bool {
		return slices.ContainsFunc(headings, func(heading string) bool { return meaning(heading) == ours })
	}
	asked := func(headings []string, ours string) bool {
		return slices.ContainsFunc(r.Renames, func(rename Rename) bool {
			return rename.Ours == ours && slices.ContainsFunc(headings, func(heading string) bool { return racks.HeadingKey(heading) == racks.HeadingKey(rename.Theirs) })
		})
	}
	// A title in a spreadsheet is one cell, and so is a switch's heading.
	several := func(headings []string) bool {
		return len(slices.DeleteFunc(slices.Clone(headings), func(heading string) bool { return heading == "" })) > 1
	}
	for _, isHeader := range []func([]string) bool{
		func(headings []string) bool { return asked(headings, "mac") },
		func(headings []string) bool { return has(headings, racks.ColumnName, "mac") },
		func(headings []string) bool { return several(headings) && has(headings, Meaning, "mac") },
		func(headings []string) bool {
			return has(headings, Meaning, "mac") && !heading.MatchString(headings[0])
		},
		func(headings []string) bool {
			return r.Update && several(headings) && (asked(headings, "name") || has(headings, racks.ColumnName, "name") || has(headings, Meaning, "name"))
		},
	} {
		if sheet, err = racks.FindSheet(r.table.Source, text, isHeader); !errors.Is(err, racks.ErrNoHeader) {
			return sheet, err
		}
	}
	if sheet, err = racks.FindSheet(r.table.Source, text, r.headsNumberedMAC); err == nil && r.unreadMACIn(strings.Join(sheet.Headings, " ")) >= 0 {
		return nil, r.fault(sheet.HeaderLine(), "the rows start here, with no header: put a line of headings above them")
	}
	return sheet, err
}

// unwrapHeader joins the lines of the first row that has a line break in a cell, as a spreadsheet's headings often do.
// Empty lines after it keep the other rows' numbers.
func unwrapHeader(text string) string {
	start, end, quoted := 0, 0, false
	for line := range strings.Lines(text) {
		end += len(line)
		if quoted = quoted != (strings.Count(line, `"`)%2 == 1); quoted {
			continue
		}
		if row := text[start:end]; row != line {
			return text[:start] + strings.ReplaceAll(strings.TrimSuffix(row, "\n"), "\n", " ") + strings.Repeat("\n", strings.Count(row, "\n")) + text[end:]
		}
		start = end
	}
	return text
}

// headsNumberedMAC takes the first line that reaches the column of a `--column 3=mac`.
func (r *reader) headsNumberedMAC(headings []string) bool {
	return len(headings) > 1 && slices.ContainsFunc(r.Renames, func(rename Rename) bool {
		i := rename.find(nil)
		return rename.Ours == "mac" && i >= 0 && i < len(headings) && headings[i] != ""
	})
}

// A sheetReader reads the rows of a CSV file.
type sheetReader struct {
	*reader
	sheet      *racks.Sheet
	columns    []column
	macAt      int
	hasSecrets bool
}

func (r *reader) readSheet(sheet *racks.Sheet) error {
	columns, err := r.planColumns(sheet.Headings, sheet.HeaderLine())
	if err != nil {
		return err
	}
	if err := sheet.CheckRowSizes(); err != nil {
		return err
	}
	for _, c := range columns {
		r.table.Columns = append(r.table.Columns, c.ours)
	}
	for i, line := range sheet.Title {
		if r.unreadMACIn(line) >= 0 {
			r.note(i+1, "skipped a MAC above the header, which is on line %d", sheet.HeaderLine())
		}
	}
	s := sheetReader{r, sheet, columns, holderOf(columns, "mac"), slices.ContainsFunc(columns, column.isSecret)}
	for record := range sheet.Records() {
		if err := s.readRecord(record); err != nil {
			return err
		}
		if r.table.Faults.Count > racks.MaxNodes {
			return r.fault(record.Line, "stopped reading here")
		}
	}
	s.findAddressColumns()
	r.tellFates(columns)
	return nil
}

func (s sheetReader) readRecord(record racks.Record) error {
	switch {
	case record.Err != nil:
		s.bad(record.Line, "%v", record.Err)
	case record.Comment == "":
		return s.readRow(record.Line, record.Cells)
	// A name, MAC or number cannot start with #, so there it comments the row out. Text of the vendor's own can.
	case !s.Site.ReadsColumn(s.columns[0].ours) && numberSign.MatchString(record.Comment) && s.isRow(record.Comment):
		s.note(record.Line, "took the line as a row, although it starts with #; a comment starts with # and a space")
		return s.readRow(record.Line, s.sheet.Split(record.Comment))
	case s.unreadMACIn(record.Comment) >= 0 || s.isRow(record.Comment):
		s.note(record.Line, "skipped a MAC in a comment; to import the row, remove the # or put its first cell in quotes")
	}
	return nil
}

// isRow says whether a line has a MAC, or a damaged one, in the MAC column.
func (s sheetReader) isRow(line string) bool {
	cells := s.sheet.Split(line)
	if s.macAt < 0 || s.macAt >= len(cells) {
		return s.macAt < 0 && len(cells) == len(s.sheet.Headings)
	}
	_, err := racks.ParseMAC(cells[s.macAt])
	return err == nil || macLike.MatchString(cells[s.macAt])
}

func (s sheetReader) readRow(line int, cells []string) error {
	width := len(cells)
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	switch {
	case len(cells) == 0:
		return nil
	case slices.Equal(cells, s.sheet.Headings[:min(len(cells), len(s.sheet.Headings))]):
		s.note(line, "skipped the line: it repeats the header")
		return nil
	case s.hasSecrets && s.mayHaveShifted(cells, width):
		s.bad(line, "the row has %d cells and the header %d, so a password may be in the wrong column", width, len(s.sheet.Headings))
		return nil
	}
	for i, cell := range cells {
		switch {
		case cell == "":
		case i >= len(s.columns) || s.columns[i].heading == "" && !s.columns[i].asked:
			s.bad(line, "there is text in column %d, which has no heading: give it one, or --column %[1]d=NAME", i+1)
			return nil
		case strings.Contains(cell, "\n") && s.macAt >= 0 && slices.ContainsFunc(strings.Split(cell, "\n")[1:], s.isRow):
			s.bad(line, "a quote in column %d is left open, and takes in the rows below", i+1)
			return nil
		case s.columns[i].ours == "":
			cells[i] = ""
		case s.columns[i].ours == "name":
			cells[i] = s.shortName(cell)
		case holdsPassword(cell) && s.columns[i].ours != PasswordColumn && !s.Site.ReadsColumn(s.columns[i].ours):
			s.note(line, "left out the cell in column %d: it seems to hold a password", i+1)
			cells[i] = ""
		}
	}
	if err := s.table.Add(line, cells...); err != nil {
		return s.fault(line, "%v", err)
	}
	return nil
}

// mayHaveShifted is true of a row that lacks a cell or has one too many, unless its length shows that the passwords are in place.
func (s sheetReader) mayHaveShifted(cells []string, width int) bool {
	last := s.columns[len(s.columns)-1]
	return width != len(s.sheet.Headings) && (len(cells) != len(s.columns) || width > len(cells) && !last.isSecret())
}

// findAddressColumns gives a meaning to a column such as "IB IP" by the network that all of its addresses are on.
func (s sheetReader) findAddressColumns() {
	for i, c := range s.columns {
		if c.asked || c.ours == "" || s.Site.ReadsColumn(c.ours) || !addressKey.MatchString(c.heading) || notNodesKey.MatchString(racks.HeadingKey(c.heading)) {
			continue
		}
		switch ours, sample := s.networkColumnOf(i); {
		case sample == "":
		case ours == "":
			s.columns[i].remark = "the site has no network with " + sample
		case holderOf(s.columns, ours) < 0 && (ours == "bmc" || !bmcKey.MatchString(racks.HeadingKey(c.heading))):
			s.columns[i].ours, s.columns[i].remark, s.table.Columns[i] = ours, "by its addresses, such as "+sample, ours
		}
	}
}

// networkColumnOf gives the column for the addresses in a column, and the first of them.
// It gives neither unless they differ from each other and belong in one column.
func (s sheetReader) networkColumnOf(i int) (ours, sample string) {
	seen := map[string]bool{}
	for _, row := range s.table.Rows {
		if i >= len(row.Cells) || row.Cells[i] == "" {
			continue
		}
		cell, own := row.Cells[i], "ip"
		if s.isElsewhere(cell) {
			own = s.columnFor(cell)
		} else if !s.isOnSiteNetwork(cell) {
			continue // if the rest are addresses, it is refused later
		}
		if sample == "" {
			ours, sample = own, cell
		}
		if own != ours || seen[cell] {
			return "", ""
		}
		seen[cell] = true
	}
	return ours, sample
}
