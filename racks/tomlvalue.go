package racks

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// maxListWidth is the longest that a list of long items, such as keys, is on one line.
const maxListWidth = 100

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// literal spells a value as TOML does. A table, and all that it holds, is on one line.
func literal(value any) string {
	var items []string
	switch value := value.(type) {
	case string:
		return quoteTOML(value)
	case List:
		for _, item := range value {
			items = append(items, quoteTOML(item))
		}
		if line := strings.Join(items, ", "); len(items) > 1 && len(line) > maxListWidth && strings.Contains(value[0], " ") {
			return "[\n  " + strings.Join(items, ",\n  ") + ",\n]"
		}
	case []any:
		for _, item := range value {
			items = append(items, literal(item))
		}
	case map[string]any:
		for _, key := range SortedKeys(value) {
			items = append(items, dottedName(key)+" = "+literal(value[key]))
		}
		return "{ " + strings.Join(items, ", ") + " }"
	default:
		return fmt.Sprint(value)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// quoteTOML differs from strconv.Quote in its escapes, some of which TOML lacks.
func quoteTOML(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}

func dottedName(path ...string) string {
	parts := make([]string, len(path))
	for i, part := range path {
		if parts[i] = part; !bareKey.MatchString(part) {
			parts[i] = quoteTOML(part)
		}
	}
	return strings.Join(parts, ".")
}
