package racks

import (
	"maps"
	"slices"
	"strings"
)

// ReadsColumn says whether a column means something to muster, which only keeps the others.
func (s *Site) ReadsColumn(column string) bool {
	network, isAddress := strings.CutSuffix(column, AddressColumn(""))
	_, hasNetwork := s.Networks[network]
	return slices.Contains(BaseColumns, column) || optionalColumns[column] != nil || isAddress && hasNetwork
}

// SpellColumn is ColumnName that also knows the site's networks and its own columns.
func (s *Site) SpellColumn(heading string) string {
	column := ColumnName(heading)
	for _, network := range SortedKeys(s.Networks) {
		if squeeze(column) == squeeze(AddressColumn(network)) {
			return AddressColumn(network)
		}
	}
	if i := slices.IndexFunc(s.Columns, func(own string) bool { return strings.EqualFold(own, column) }); i >= 0 && !slices.Contains(s.Columns, column) {
		return s.Columns[i]
	}
	return column
}

// NearColumn gives a column, of muster's or the site's, that a new one may be a slip for. It gives nothing if there is none.
func (s *Site) NearColumn(column string) string {
	if s.ReadsColumn(column) || slices.Contains(s.Columns, column) {
		return ""
	}
	known := slices.Concat(s.Columns, slices.Sorted(maps.Keys(optionalColumns)), SortedKeys(headings))
	for _, network := range SortedKeys(s.Networks) {
		known = append(known, AddressColumn(network))
	}
	typed := squeeze(column)
	for _, candidate := range known {
		if key := squeeze(candidate); key == typed || len(key) > 2 && isOneSlip(typed, key) {
			return ColumnName(candidate)
		}
	}
	return nearWords[typed]
}

// nearWords are close to a column in meaning, and too vague to be taken for it.
var nearWords = map[string]string{"cpu": "cores", "cpus": "cores", "ncpus": "cores", "ips": "ip", "address": "ip", "addr": "ip", "ipmi": "bmc", "profile": "groups", "profiles": "groups"}

// isOneSlip says whether two words differ by one letter, or by two that are swapped.
func isOneSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
