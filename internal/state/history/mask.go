package history

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"muster/racks"
)

// muster keeps no secret in the site, but a vendor's spreadsheet or an admin's comment may put one there.
var (
	secretColumn = regexp.MustCompile(`(?i)pass|pwd|(^|[^a-z])pw|pw$|secret|token|credential|community|key`)
	secretInText = regexp.MustCompile(`(?i)((?:pass(?:word|wd|phrase)?|pwd|\bpw|secret|token)s?\b"?(?:\s*[:=]|\s+is\b)|#.*?(?:pass(?:word|wd|phrase)|secret)s?\b)[^\r\n]*`)
	loginInURL   = regexp.MustCompile(`(://[^/:@\s]*:)[^/\s]*@`)
)

const mask = "(secret)"

func maskText(text string) string {
	return loginInURL.ReplaceAllString(secretInText.ReplaceAllString(text, "${1} "+mask), "${1}"+mask+"@")
}

// maskArgument knows `node set`'s COLUMN=VALUE.
func maskArgument(word string) string {
	if column, value, _ := strings.Cut(word, "="); value != "" && secretColumn.MatchString(column) {
		return column + "=" + mask
	}
	return maskText(word)
}

// masker gives a line of a text, by its index, as the record may hold it.
type masker func(index int, line string) string

func maskPlainLine(_ int, line string) string { return maskText(line) }

// nodesMasker masks the cells of the columns that are named like secrets.
func nodesMasker(text string) masker {
	header, columns := racks.FindHeader(text)
	if !slices.ContainsFunc(columns, secretColumn.MatchString) {
		return maskPlainLine
	}
	rows := map[int][]string{}
	// Lines are counted otherwise where they end in a bare CR; then no row is shown.
	if table, err := racks.ReadTable("", text); err == nil && strings.Count(text, "\r") == strings.Count(text, "\r\n") {
		for _, row := range table.Rows {
			rows[row.Line-1] = row.Cells
		}
	}
	return func(index int, line string) string {
		cells, isRow := rows[index]
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed == strings.TrimSpace(header) {
			return line
		} else if !isRow { // a row that is commented out, or the rest of a long cell
			return mask + "\n"
		}
		shown := make([]string, len(columns))
		for i, cell := range cells {
			shown[i] = maskText(strings.ReplaceAll(cell, "\n", " "))
			if cell != "" && secretColumn.MatchString(columns[i]) {
				shown[i] = mask
			}
		}
		var row strings.Builder
		_ = csv.NewWriter(&row).WriteAll([][]string{shown}) // a builder takes every write
		return row.String()
	}
}

// masked gives a copy that is fit for the record, and says whether it differs.
func (all hunks) masked(before, after masker) (safe hunks, differs bool) {
	each := func(lines []string, at int, show masker) (shown []string) {
		for i, line := range lines {
			shown = append(shown, show(at+i, line))
			differs = differs || shown[i] != line
		}
		return shown
	}
	for i, back := range all.reversed() {
		h := all[i]
		safe = append(safe, hunk{At: h.At, Old: each(h.Old, h.At, before), New: each(h.New, back.At, after)})
	}
	return safe, differs
}
