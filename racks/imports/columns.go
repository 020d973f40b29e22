package imports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"muster/racks"
)

// PasswordColumn stands for the BMC's password, which goes to the secrets and never to nodes.csv.
const PasswordColumn = "bmc_password"

// Rename is one --column. Theirs is a heading or a column's number, and an empty Ours leaves the column out.
type Rename struct{ Theirs, Ours string }

// ParseRename reads THEIRS=OURS.
func ParseRename(pair string) (Rename, error) {
	at := strings.LastIndex(pair, "=")
	if at < 0 || strings.TrimSpace(pair[:at]) == "" || strings.ContainsAny(pair, "\r\n") {
		return Rename{}, fmt.Errorf("--column %q is not THEIRS=OURS", pair)
	}
	rename := Rename{strings.TrimSpace(pair[:at]), racks.ColumnName(pair[at+1:])}
	if racks.HeadingKey(rename.Ours) == racks.HeadingKey(PasswordColumn) {
		rename.Ours = PasswordColumn
	}
	return rename, nil
}

// find gives the index of the column that is meant, or -1.
func (n Rename) find(headings []string) int {
	for _, spelling := range []func(string) string{strings.TrimSpace, strings.ToLower, racks.HeadingKey, racks.ColumnName} {
		want := spelling(n.Theirs)
		if i := slices.IndexFunc(headings, func(heading string) bool { return spelling(heading) == want }); i >= 0 && want != "" {
			return i
		}
	}
	if number, err := strconv.Atoi(n.Theirs); err == nil && number >= 1 && number <= racks.MaxColumns {
		return number - 1
	}
	return -1
}

// A column is what becomes of one column of a file.
type column struct {
	heading string
	ours    string // empty if it is left out
	asked   bool   // by --column
	remark  string
}

func (c column) isSecret() bool {
	return c.ours == PasswordColumn || c.ours == "" && racks.NamesSecret(c.heading)
}

// askedColumns gives a column for each heading, with the renames applied.
func (r *reader) askedColumns(headings []string) ([]column, error) {
	columns := make([]column, len(headings))
	for i, heading := range headings {
		columns[i].heading = heading
	}
	for _, rename := range r.Renames {
		i := rename.find(headings)
		if i < 0 && rename.Ours == "" { // the messages name a column by what it became
			i = slices.IndexFunc(headings, func(heading string) bool { return Meaning(heading) == racks.ColumnName(rename.Theirs) })
		}
		if i < 0 {
			return nil, fmt.Errorf("%s has no column %q for --column; it has %.300q", r.table.Source, rename.Theirs, strings.Join(headings, ", "))
		}
		columns = append(columns, make([]column, max(i+1-len(columns), 0))...)
		c, ours := &columns[i], r.Site.SpellColumn(rename.Ours)
		switch {
		case c.asked:
			return nil, fmt.Errorf("--column names the column %q twice", rename.Theirs)
		case ours != "" && ours != PasswordColumn && (racks.NamesPassword(c.heading) || racks.NamesPassword(ours)):
			return nil, fmt.Errorf("--column %s=%s: every user can read %s, so a password can only become %s, or be left out", rename.Theirs, ours, racks.NodesFile, PasswordColumn)
		case ours != "" && holderOf(columns, ours) >= 0:
			return nil, fmt.Errorf("--column makes two columns %s", ours)
		}
		c.ours, c.asked, c.remark = ours, true, "by --column"
	}
	return columns, nil
}

func holderOf(columns []column, ours string) int {
	return slices.IndexFunc(columns, func(c column) bool { return c.ours == ours })
}

// planColumns decides what becomes of each heading. --column goes first, then the headings of nodes.csv, then vendors'.
func (r *reader) planColumns(headings []string, line int) ([]column, error) {
	for len(headings) > 0 && headings[len(headings)-1] == "" {
		headings = headings[:len(headings)-1]
	}
	if len(headings) > racks.MaxColumns {
		return nil, r.fault(line, "more than the limit of %d columns", racks.MaxColumns)
	}
	columns, err := r.askedColumns(headings)
	if err != nil {
		return nil, err
	}
	candidates := map[string][]int{} // by the column that they may stand for
	for i := range columns {
		c := &columns[i]
		if c.asked || c.heading == "" {
			continue
		}
		ours := r.Site.SpellColumn(c.heading)
		if meaning := Meaning(c.heading); meaning != "" && meaning != ours {
			candidates[meaning] = append(candidates[meaning], i)
		}
		switch other := holderOf(columns, ours); {
		case ours == PasswordColumn && other < 0:
			c.ours = ours
		case racks.NamesPassword(c.heading):
			c.remark = fmt.Sprintf("a password; if it is the BMC's, give --column '%d=%s'", i+1, PasswordColumn)
		case racks.NamesSecret(c.heading) && !r.Site.ReadsColumn(ours):
			c.remark = fmt.Sprintf("it may be a secret; to keep it, give --column %d=NAME", i+1)
		case other >= 0 && columns[other].asked:
			c.remark = fmt.Sprintf("--column makes column %d %s", other+1, ours)
		case other >= 0:
			return nil, r.fault(line, "columns %d and %d both mean %.80q: give --column %[2]d=NAME to rename one, or --column %[2]d= to leave it out", other+1, i+1, ours)
		default:
			c.ours = ours
		}
	}
	for _, ours := range racks.SortedKeys(candidates) {
		if err := r.chooseColumn(columns, ours, candidates[ours], line); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// chooseColumn gives a meaning to the one vendor's heading that can have it. It does not pick among several.
func (r *reader) chooseColumn(columns []column, ours string, candidates []int, line int) error {
	if holderOf(columns, ours) >= 0 {
		return nil
	}
	booting := slices.DeleteFunc(slices.Clone(candidates), func(i int) bool { return !bootKey.MatchString(racks.HeadingKey(columns[i].heading)) })
	if len(booting) == 1 {
		candidates = booting
	}
	if len(candidates) == 1 {
		columns[candidates[0]].ours, columns[candidates[0]].remark = ours, ""
		return nil
	}
	var headings []string
	for _, i := range candidates {
		headings = append(headings, fmt.Sprintf("%.40q", columns[i].heading))
		columns[i].remark = fmt.Sprintf("one of several that could be %s; to take it, give --column %d=%[1]s", ours, i+1)
	}
	if ours == "mac" {
		return r.fault(line, "say which MAC the nodes boot from, as in --column %s=mac; there are %s", headings[0], strings.Join(headings, ", "))
	}
	return nil
}

// tellFates notes what became of each column.
func (r *reader) tellFates(columns []column) {
	for i, c := range columns {
		if c.heading == "" && !c.asked {
			continue
		}
		fate := "becomes " + c.ours
		switch {
		case c.ours == "":
			fate = "is left out"
		case c.ours == PasswordColumn:
			fate = "becomes each BMC's password, kept among the secrets and not in " + racks.NodesFile
		case !r.Site.ReadsColumn(c.ours):
			if fate = fmt.Sprintf("is kept as %.80q", c.ours); c.ours == c.heading {
				fate = "is kept as it is"
			}
			if bmcUserKey.MatchString(racks.HeadingKey(c.heading)) {
				c.remark = "muster logs in to every BMC as power.user, which is " + r.Site.Power.User
			} else if near := r.Site.NearColumn(c.ours); near != "" && holderOf(columns, near) < 0 {
				c.remark = cmp.Or(c.remark, fmt.Sprintf("if it means %s, give --column %d=%[1]s", near, i+1))
			}
		}
		if c.remark != "" {
			fate += " (" + c.remark + ")"
		}
		r.fates = append(r.fates, fmt.Sprintf("%s: column %d, %.80q, %s", r.table.Source, i+1, c.heading, fate))
	}
}

// renameOwnColumns applies --column to the columns that a format's reader made.
func (r *reader) renameOwnColumns() error {
	headings := slices.Clone(r.table.Columns)
	columns, err := r.askedColumns(headings)
	if err != nil {
		return err
	}
	for i, c := range columns {
		switch other := slices.Index(headings, c.ours); {
		case !c.asked:
		case i >= len(headings):
			return fmt.Errorf("%s has no column %d for --column", r.table.Source, i+1)
		case other >= 0 && !columns[other].asked:
			return fmt.Errorf("--column makes two columns %s", c.ours)
		case c.ours == "":
			r.takeColumn(c.heading)
		}
	}
	for i, c := range columns {
		if c.asked {
			r.table.Columns[i] = c.ours
		} else {
			columns[i].heading = ""
		}
	}
	r.tellFates(columns)
	return nil
}
