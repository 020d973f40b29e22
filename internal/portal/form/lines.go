package form

import (
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"muster/racks"
)

// lineIndex has the line of each key and table of a file, by names such as "field.2.type".
type lineIndex map[string]int

func keyLines(text string) lineIndex {
	lines, table, fields := lineIndex{}, "", 0
	var parser unstable.Parser
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node, name, offset := parser.Expression(), "", 0
		for parts := node.Key(); parts.Next(); {
			name, offset = name+"."+strings.ToLower(string(parts.Node().Data)), int(parts.Node().Raw.Offset)
		}
		switch node.Kind {
		case unstable.KeyValue:
			name = table + name
		case unstable.ArrayTable:
			name = fmt.Sprintf("%s.%d", name, fields)
			table, fields = name, fields+1
		default:
			table = name
		}
		lines[name[1:]] = racks.LineAt(text, offset)
	}
	return lines
}

// of gives the key's line, or its table's if the file lacks the key.
func (l lineIndex) of(key string) int {
	for l[key] == 0 && strings.Contains(key, ".") {
		key = key[:strings.LastIndex(key, ".")]
	}
	return max(l[key], 1)
}
