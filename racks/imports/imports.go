// Package imports reads lists of nodes in other programs' formats.
package imports

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"muster/racks"
)

const (
	// sniffLength is how much of a file's start is used to detect its format.
	sniffLength = 256 << 10

	maxLines = 1_000_000
	// maxLineSize is for the formats that have an entry on each line.
	maxLineSize = 64 << 10
	maxNotes    = 1000
	maxMessage  = 300
)

// Read turns a file's text into a table. It detects the format from the content:
// CSV, ISC dhcpd.conf, Warewulf's nodes.conf, a switch's MAC table, or ethers.
// The notes say what it skipped and why, also when that leaves no rows.
func Read(source, text string) (table *racks.Table, notes []string, err error) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	start := text[:min(len(text), sniffLength)]
	var read func(*reader, string) error
	longestLine := racks.MaxFileSize
	switch {
	case strings.TrimSpace(text) == "":
		return nil, nil, fmt.Errorf("%s: the file is empty", source)
	case warewulfSign.MatchString(start):
		read = readWarewulf
	case dhcpdSign.MatchString(start):
		read = readDhcpd
	default:
		table, err := racks.ReadTable(source, text)
		if !errors.Is(err, racks.ErrNoHeader) {
			return table, nil, err
		}
		longestLine = maxLineSize
		if isSwitchTable(start) {
			read = readSwitchTable
		} else if isEthers(start) {
			read = readEthers
		} else {
			return nil, nil, fmt.Errorf("%w, and it is not a dhcpd.conf, an ethers file, Warewulf's nodes.conf or a switch's MAC table", err)
		}
	}
	if err := racks.CheckLines(source, text, maxLines, longestLine); err != nil {
		return nil, nil, err
	}
	r := &reader{table: &racks.Table{Source: source}}
	if err := read(r, text); err != nil {
		return nil, nil, err
	}
	if r.moreNotes > 0 {
		r.notes = append(r.notes, fmt.Sprintf("%s: and %d more notes, past the limit of %d", source, r.moreNotes, maxNotes))
	}
	return r.table, r.notes, nil
}

// A reader collects what one file yields. Cells are checked later, by Site.Import.
type reader struct {
	table     *racks.Table
	notes     []string
	moreNotes int // those past maxNotes
}

func (r *reader) add(line int, cells ...string) error {
	if err := r.table.Add(line, cells...); err != nil {
		return r.fault(line, "%v", err)
	}
	return nil
}

// fault cuts its message short, since that may quote any amount of the file.
func (r *reader) fault(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %.*s", r.table.Source, line, maxMessage, fmt.Sprintf(format, args...))
}

func (r *reader) note(line int, format string, args ...any) {
	if len(r.notes) == maxNotes {
		r.moreNotes++
		return
	}
	r.notes = append(r.notes, r.fault(line, format, args...).Error())
}

// shortName drops the domain, since the site sets its own. An address stays
// whole, so that it is refused as a name under its own spelling.
func shortName(host string) string {
	name, _, _ := strings.Cut(host, ".")
	if name == "" || looksLikeAddress(host) {
		return host
	}
	return name
}

// looksLikeAddress is also true of a mistyped address, which must not pass for a name.
func looksLikeAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil || strings.Trim(text, "0123456789.") == ""
}
