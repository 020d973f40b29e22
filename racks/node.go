package racks

import (
	"fmt"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// BaseColumns are the columns that nodes.csv starts with.
var BaseColumns = []string{"name", "mac", "ip", "rack", "unit", "cores", "groups"}

const (
	maxRack  = 9999
	maxUnit  = 99
	maxCores = 65536
	maxCell  = 4096
)

// Node is one line of nodes.csv. A zero number means that the cell is empty.
type Node struct {
	Name   string
	MAC    MAC
	IP     netip.Addr
	Rack   int
	Unit   int
	Cores  int
	Groups []string
	Resolved

	extra    map[string]string
	source   string // the file that the node was read from, for messages
	line     int
	comments []string // the comment lines above it
}

// Slots is the number of jobs that the node runs at once.
func (n *Node) Slots() int { return max(n.Cores, 1) }

// Get gives a cell as nodes.csv has it.
func (n *Node) Get(column string) string {
	switch column {
	case "name":
		return n.Name
	case "mac":
		return n.MAC.String()
	case "ip":
		return n.IP.String()
	case "rack":
		return formatCount(n.Rack)
	case "unit":
		return formatCount(n.Unit)
	case "cores":
		return formatCount(n.Cores)
	case "groups":
		return strings.Join(n.Groups, " ")
	}
	return n.extra[column]
}

// Set reads a cell as people type it. The column is spelled as ColumnName gives it.
func (n *Node) Set(column, value string) (err error) {
	value = strings.TrimSpace(value)
	if len(value) > maxCell {
		return fmt.Errorf("%s is longer than %d bytes", column, maxCell)
	}
	if strings.ContainsRune(value, unicode.ReplacementChar) {
		return fmt.Errorf("%s %q is not UTF-8 text: save the file as CSV UTF-8", column, value)
	}
	switch column {
	case "name":
		n.Name = strings.ToLower(value)
		err = CheckHostName(n.Name)
	case "mac":
		n.MAC, err = ParseMAC(value)
	case "ip":
		if n.IP, err = netip.ParseAddr(value); err != nil || !n.IP.Is4() {
			err = fmt.Errorf("%q is not an IPv4 address", value)
		}
	case "rack":
		n.Rack, err = parseCount(column, value, maxRack)
	case "unit":
		n.Unit, err = parseCount(column, value, maxUnit)
	case "cores":
		n.Cores, err = parseCount(column, value, maxCores)
	case "groups":
		n.Groups, err = parseGroups(value)
	default:
		err = n.setExtra(column, value)
	}
	return err
}

func (n *Node) setExtra(column, value string) (err error) {
	if value == "" {
		delete(n.extra, column)
		return nil
	}
	if clean, known := optionalColumns[column]; known {
		if value, err = clean(value); err != nil {
			return fmt.Errorf("%s: %w", column, err)
		}
	}
	if n.extra == nil {
		n.extra = map[string]string{}
	}
	n.extra[column] = lineEnds.Replace(value)
	return nil
}

// String names the node and, if it came from a file, the place.
func (n *Node) String() string {
	if n.source == "" {
		return n.Name
	}
	return fmt.Sprintf("%s (%s:%d)", n.Name, n.source, n.line)
}

func formatCount(count int) string {
	if count == 0 {
		return ""
	}
	return strconv.Itoa(count)
}

// spreadsheetNumber takes 4.0, 4,00 and 1.6E+01, but not 1.000, which could be a thousand.
var spreadsheetNumber = regexp.MustCompile(`^[0-9]+([.,]00?|([.,][0-9]+)?[eE]\+[0-9]+)$`)

func parseCount(column, text string, limit int) (int, error) {
	if text == "" {
		return 0, nil
	}
	count, err := strconv.Atoi(text)
	if err != nil && spreadsheetNumber.MatchString(text) {
		if number, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); number == math.Trunc(number) && number <= float64(limit) {
			count, err = int(number), nil
		}
	}
	if err != nil || count < 1 || count > limit {
		return 0, fmt.Errorf("%s %q is not a whole number from 1 to %d", column, text, limit)
	}
	return count, nil
}

func parseGroups(text string) ([]string, error) {
	var groups []string
	for _, group := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|", r) }) {
		if group = strings.TrimPrefix(group, "@"); !slices.Contains(groups, group) {
			if err := checkGroupName(group); err != nil {
				return nil, err
			}
			groups = append(groups, group)
		}
	}
	return groups, nil
}
