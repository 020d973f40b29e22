package imports

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"muster/racks"
)

const (
	maxNotes   = 1000
	maxMessage = 300
)

// A reader collects what one file yields.
type reader struct {
	Options
	table *racks.Table
	// rowsAreCards says that the format lists network cards, of any machine, and not nodes.
	rowsAreCards   bool
	otherAddresses map[int][]string   // by row: those beside its ip
	accounted      map[racks.MAC]bool // those in a row or a note

	fates          []string
	notes          []note
	moreNotes      int // those past maxNotes
	domainsDropped int
}

type note struct {
	line int
	text string
}

func (r *reader) add(line int, cells ...string) error {
	if err := r.table.Add(line, cells...); err != nil {
		return r.fault(line, "%v", err)
	}
	r.accountFor(r.cell(len(r.table.Rows)-1, "mac"))
	return nil
}

func (r *reader) cell(row int, column string) string { return r.table.Cell(r.table.Rows[row], column) }

// setCell adds the column if the table lacks it.
func (r *reader) setCell(row int, column, value string) {
	if !slices.Contains(r.table.Columns, column) {
		r.table.Columns = append(r.table.Columns, column)
	}
	at, cells := slices.Index(r.table.Columns, column), r.table.Rows[row].Cells
	cells = append(cells, make([]string, max(at+1-len(cells), 0))...)
	cells[at], r.table.Rows[row].Cells = value, cells
}

// takeColumn empties a column, leaves it without a name, and gives its cells.
func (r *reader) takeColumn(column string) (cells []string) {
	at := slices.Index(r.table.Columns, column)
	if at < 0 {
		return nil
	}
	r.table.Columns[at], cells = "", make([]string, len(r.table.Rows))
	for i, row := range r.table.Rows {
		if at < len(row.Cells) {
			cells[i], row.Cells[at] = row.Cells[at], ""
		}
	}
	return cells
}

// fault cuts its message short and blanks its control characters, since it may quote anything in the file.
func (r *reader) fault(line int, format string, args ...any) error {
	message := strings.Map(func(char rune) rune {
		if unicode.IsControl(char) {
			return ' '
		}
		return char
	}, fmt.Sprintf("%.*s", maxMessage, fmt.Sprintf(format, args...)))
	return fmt.Errorf("%s:%d: %s", r.table.Source, line, message)
}

// bad reports a fault after which reading goes on.
func (r *reader) bad(line int, format string, args ...any) {
	r.report(line, r.fault(line, format, args...))
}

func (r *reader) report(line int, err error) {
	if err != nil {
		r.table.Faults.Add(line, err)
	}
}

func (r *reader) note(line int, format string, args ...any) {
	if len(r.notes) == maxNotes {
		r.moreNotes++
		return
	}
	r.notes = append(r.notes, note{line, r.fault(line, format, args...).Error()})
}

// allNotes gives those about the whole file, and then the others by line.
func (r *reader) allNotes() []string {
	all := r.fates
	if r.domainsDropped > 0 {
		all = append(all, fmt.Sprintf("%s: names lose their domain, since the site's is %s", r.table.Source, r.Site.Network.Domain))
	}
	slices.SortStableFunc(r.notes, func(a, b note) int { return a.line - b.line })
	for _, note := range r.notes {
		all = append(all, note.text)
	}
	if r.moreNotes > 0 {
		all = append(all, fmt.Sprintf("%s: and %d more notes, past the limit of %d", r.table.Source, r.moreNotes, maxNotes))
	}
	return all
}

// shortName drops the domain, since the site sets its own. An address stays
// whole, so that it is refused as a name under its own spelling.
func (r *reader) shortName(host string) string {
	name, domain, _ := strings.Cut(host, ".")
	if name == "" || looksLikeAddress(host) {
		return host
	}
	if domain != "" {
		r.domainsDropped++
	}
	return name
}

// looksLikeAddress is also true of a mistyped address, which must not pass for a name.
func looksLikeAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil || strings.Trim(text, "0123456789.") == ""
}
