package racks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// statement is a table header or a key with its value, and where it stands in cluster.toml.
type statement struct {
	path       []string // a header's name, or a key's with its table's before it
	isHeader   bool
	start, end int // of the header's line, or of the key and value
}

func (s *Site) statements() (list []statement) {
	var parser unstable.Parser
	var table []string
	parser.Reset([]byte(s.settingsText))
	for parser.NextExpression() {
		node := parser.Expression()
		next := statement{isHeader: node.Kind != unstable.KeyValue, start: int(node.Raw.Offset), end: int(node.Raw.Offset + node.Raw.Length)}
		for key := node.Key(); key.Next(); {
			next.path = append(next.path, string(key.Node().Data))
			if offset := int(key.Node().Raw.Offset); next.isHeader {
				next.start, next.end = strings.LastIndexByte(s.settingsText[:offset], '\n')+1, s.lineEnd(offset)
			}
		}
		if next.isHeader {
			table = next.path
		} else {
			next.path = slices.Concat(table, next.path)
		}
		list = append(list, next)
	}
	return list
}

func (s *Site) lineEnd(offset int) int {
	if length := strings.IndexByte(s.settingsText[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(s.settingsText)
}

// SetSetting sets one key of a table in cluster.toml to a string, number or
// boolean. The rest of the file, comments included, stays as it is.
func (s *Site) SetSetting(table []string, key string, value any) error {
	if !strings.HasSuffix(s.settingsText, "\n") {
		s.settingsText += "\n"
	}
	text, literal := s.settingsText, fmt.Sprintf("%#v", value)
	edited := fmt.Sprintf("%s\n[%s]\n%s = %s\n", text, dottedName(table), key, literal)
	for _, found := range s.statements() {
		if found.isHeader && slices.Equal(found.path, table) {
			edited = text[:found.end] + key + " = " + literal + "\n" + text[found.end:]
		} else if slices.Equal(found.path, append(slices.Clone(table), key)) {
			equals := found.start + strings.IndexByte(text[found.start:], '=')
			edited = text[:equals] + "= " + literal + text[found.end:]
		}
	}
	return s.useSettings(edited)
}

// RemoveTable takes a table's header and keys out of cluster.toml. Comment lines stay.
func (s *Site) RemoveTable(table ...string) error {
	text := s.settingsText
	for _, found := range slices.Backward(s.statements()) {
		if len(found.path) >= len(table) && slices.Equal(found.path[:len(table)], table) {
			text = text[:strings.LastIndexByte(text[:found.start], '\n')+1] + text[s.lineEnd(found.end-1):]
		}
	}
	return s.useSettings(text)
}

func dottedName(table []string) string {
	parts := slices.Clone(table)
	for i, part := range parts {
		if strings.Contains(part, ".") {
			parts[i] = strconv.Quote(part)
		}
	}
	return strings.Join(parts, ".")
}
