// Package imports reads lists of nodes in other programs' formats.
package imports

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"muster/racks"
)

// sniffLength is how much of a file's start tells its format.
const sniffLength = 256 << 10

// Read turns a file's text into a table. It tells the format by the content:
// CSV, ISC dhcpd.conf, Warewulf's nodes.conf, a switch's MAC table, or ethers.
// The notes say what it skipped and why, also when that leaves no rows.
func Read(source, text string) (table *racks.Table, notes []string, err error) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	start := text[:min(len(text), sniffLength)]
	var read func(*reader, string) error
	switch {
	case strings.TrimSpace(text) == "":
		return nil, nil, fmt.Errorf("%s: the file is empty", source)
	case warewulfSign.MatchString(start):
		read = readWarewulf
	case dhcpdSign.MatchString(start):
		read = readDhcpd
	default:
		if table, err := racks.ReadTable(source, text); !errors.Is(err, racks.ErrNoHeader) {
			return table, nil, err
		}
		if isSwitchTable(start) {
			read = readSwitchTable
		} else if isEthers(start) {
			read = readEthers
		} else {
			return nil, nil, fmt.Errorf("%s: %w, and it is not a dhcpd.conf, an ethers file, Warewulf's nodes.conf or a switch's MAC table",
				source, racks.ErrNoHeader)
		}
	}
	r := &reader{table: &racks.Table{Source: source}}
	if err := read(r, text); err != nil {
		return nil, nil, err
	}
	return r.table, r.notes, nil
}

// A reader collects what one file yields. Cells are checked later, by Site.Import.
type reader struct {
	table *racks.Table
	notes []string
}

func (r *reader) add(line int, cells ...string) error {
	if len(r.table.Rows) == racks.MaxNodes {
		return r.fault(line, "more than the limit of %d nodes", racks.MaxNodes)
	}
	r.table.Rows = append(r.table.Rows, racks.Row{Line: line, Cells: slices.Clone(cells)})
	return nil
}

func (r *reader) fault(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", r.table.Source, line, fmt.Sprintf(format, args...))
}

func (r *reader) note(line int, format string, args ...any) {
	r.notes = append(r.notes, r.fault(line, format, args...).Error())
}

// shortName drops the domain, which is the site's to give. An address stays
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
