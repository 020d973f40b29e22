// Package imports reads lists of nodes in other programs' formats.
package imports

import "muster/racks"

// Read turns a file's text into a table. The notes say what it skipped and why.
func Read(source, text string) (table *racks.Table, notes []string, err error) {
	table, err = racks.ReadTable(source, text)
	return table, nil, err
}
