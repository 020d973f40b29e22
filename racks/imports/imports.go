// Package imports reads lists of nodes in other programs' formats.
package imports

import (
	"errors"
	"fmt"
	"strings"

	"muster/racks"
)

const (
	// sniffLength is how much of a file's start is used to detect its format.
	sniffLength = 256 << 10

	maxLines = 1_000_000
	// maxLineSize is for the formats that have an entry on each line.
	maxLineSize = 64 << 10
)

// Options say how to read a file.
type Options struct {
	Site    *racks.Site // its networks decide what an address is
	Renames []Rename
	// Update allows rows without a MAC, for nodes that the site has.
	Update bool
}

// File is what a file yields. Its cells are checked later, by Site.ImportFile.
type File struct {
	Table     *racks.Table // it holds no password; its Faults are the bad lines so far
	Passwords []string     // of each row's BMC; nil if the file has none
	// Notes say what became of each column, and what was skipped or assumed.
	Notes []string
}

// Read detects the text's format: CSV, ISC dhcpd.conf, Warewulf's nodes.conf, a switch's MAC table, or ethers.
// It fails for a fault that it cannot read past. The file's Notes are set even then.
func Read(source, text string, options Options) (File, error) {
	r := &reader{Options: options, table: &racks.Table{Source: source}, accounted: map[racks.MAC]bool{}, otherAddresses: map[int][]string{}}
	var passwords []string
	err := r.read(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"))
	if err != nil {
		r.table.Faults.Add(maxLines, err)
		err = r.table.Faults.Err()
	} else {
		r.placeAddresses()
		passwords = r.takeColumn(PasswordColumn)
	}
	return File{r.table, passwords, r.allNotes()}, err
}

func (r *reader) read(text string) error {
	start := text[:min(len(text), sniffLength)]
	switch {
	case strings.TrimSpace(text) == "":
		return fmt.Errorf("%s: the file is empty", r.table.Source)
	case strings.HasPrefix(text, "PK\x03\x04"):
		return fmt.Errorf("%s is a workbook or a zip archive: save the sheet as CSV UTF-8", r.table.Source)
	case warewulfSign.MatchString(start):
		return r.readAs("Warewulf's nodes.conf", readWarewulf, text, racks.MaxFileSize)
	case dhcpdSign.MatchString(start):
		return r.readAs("a dhcpd.conf", readDhcpd, text, racks.MaxFileSize)
	}
	sheet, err := r.findSheet(text)
	if errors.Is(err, racks.ErrNoHeader) && strings.Contains(start, `"`) {
		sheet, err = r.findSheet(unwrapHeader(start) + text[len(start):])
	}
	switch {
	case err == nil && isSwitchHeader(sheet.Headings):
		return r.readAs("a switch's MAC table", readSwitchTable, strings.NewReplacer(",", " ", ";", " ", "|", " ", `"`, " ").Replace(text), maxLineSize)
	case err == nil:
		return r.readSheet(sheet)
	case !errors.Is(err, racks.ErrNoHeader):
		return err
	case isSwitchTable(start):
		return r.readAs("a switch's MAC table", readSwitchTable, text, maxLineSize)
	case isEthers(start):
		return r.readAs("an ethers file", readEthers, text, maxLineSize)
	}
	return fmt.Errorf("%w, and it is not a dhcpd.conf, an ethers file, Warewulf's nodes.conf or a switch's MAC table; "+
		"if its MACs are under another heading, give --column HEADING=mac", err)
}

// readAs reads a format whose columns are muster's own.
func (r *reader) readAs(format string, read func(*reader, string) error, text string, longestLine int) error {
	if err := racks.CheckLines(r.table.Source, text, maxLines, longestLine); err != nil {
		return err
	}
	if err := read(r, text); err != nil {
		return err
	}
	r.fates = append(r.fates, fmt.Sprintf("%s: read as %s, for the columns %s", r.table.Source, format, strings.Join(r.table.Columns, ", ")))
	r.noteUnreadMACs(text)
	return r.renameOwnColumns()
}
