package imports

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"muster/racks"
)

// errorCell takes #N/A, #DIV/0!, #NAME? and the like, in any language, as a row's first cell.
var errorCell = regexp.MustCompile(`^(#N/?[ADV]|#[¡¿]?[\p{Lu}/0]+[!?])[,;\t|]`)

// readCSV refuses the rows that would pass for comments because a formula in their first cell failed.
func readCSV(source, text string) (*racks.Table, error) {
	table, err := racks.ReadTable(source, text)
	if err != nil {
		return nil, err
	}
	var comments []string
	for _, row := range table.Rows {
		comments = append(comments, row.Comments...)
	}
	for _, comment := range append(comments, table.Footer...) {
		if match := errorCell.FindStringSubmatch(comment); match != nil {
			line := 1 + slices.Index(strings.Split(text, "\n"), comment)
			return nil, fmt.Errorf("%s:%d: the row starts with the spreadsheet error %s", source, line, match[1])
		}
	}
	return table, nil
}
