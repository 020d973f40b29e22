package racks

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// Setting is one change to cluster.toml.
type Setting struct {
	Table []string
	Key   string
	// Value is a string, number, boolean, date or List. With nil, the key or the table of that name goes.
	Value any
}

// SetSetting sets one key of a table in cluster.toml. The rest of the file, comments included, stays as it is.
func (s *Site) SetSetting(table []string, key string, value any) error {
	return s.SetSettings([]Setting{{table, key, value}})
}

// SetSettings makes all of the changes or none, in one pass over the file. No two may concern the same key.
func (s *Site) SetSettings(changes []Setting) error {
	if len(changes) == 0 {
		return nil
	}
	file := parseTOML(strings.TrimSuffix(s.settingsText, "\n") + "\n")
	for _, change := range changes {
		if err := file.change(change); err != nil {
			return err
		}
	}
	text := file.edited()
	if err := checkSettingsLimits(filepath.Join(s.Dir, SettingsFile), text); err != nil {
		return err
	}
	return s.useSettings(text)
}

// statement is a table header or a key with its value, and where it stands in cluster.toml.
type statement struct {
	path       []string // a header's name, or a key's with its table's before it
	depth      int      // how much of path the header gave
	start, end int      // of the header's line, or of the key and value
	valueStart int      // just behind the equals sign; 0 in a header
}

// splice replaces a part of the text.
type splice struct {
	start, end int
	text       string
}

// tomlFile is a text with the changes that are still to be made to it.
type tomlFile struct {
	text string
	// under has each statement by its path, and by each start of that.
	under     map[string][]*statement
	splices   []splice
	inline    map[*statement]map[string]any // the changed tables that are written in braces
	newTables []string
	newKeys   map[string]string // the lines of each of newTables
}

// pathKey ignores the case of a setting's name, as the decoder does, but not that of a user's or a group's in the middle.
func pathKey(path []string) string {
	parts := slices.Clone(path)
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ToLower(parts[i])
	}
	return strings.Join(parts, "\x00")
}

func parseTOML(text string) *tomlFile {
	f := &tomlFile{text: text, under: map[string][]*statement{}, inline: map[*statement]map[string]any{}, newKeys: map[string]string{}}
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		var path []string
		var keyEnd int
		for key := node.Key(); key.Next(); {
			path, keyEnd = append(path, string(key.Node().Data)), int(key.Node().Raw.Offset+key.Node().Raw.Length)
		}
		next := &statement{path: path, depth: len(path), start: f.lineStart(keyEnd), end: f.lineEnd(keyEnd)}
		if node.Kind == unstable.KeyValue {
			next.path, next.depth, next.end = slices.Concat(table, path), len(table), int(node.Raw.Offset+node.Raw.Length)
			next.valueStart = keyEnd + strings.IndexByte(text[keyEnd:], '=') + 1
		} else {
			table = path
		}
		for length := range next.path {
			key := pathKey(next.path[:length+1])
			f.under[key] = append(f.under[key], next)
		}
	}
	return f
}

func (f *tomlFile) lineStart(offset int) int { return strings.LastIndexByte(f.text[:offset], '\n') + 1 }

func (f *tomlFile) lineEnd(offset int) int {
	return offset + strings.IndexByte(f.text[offset:], '\n') + 1
}

// value finds the statement that gives the path its value.
func (f *tomlFile) value(path []string) *statement {
	if found := f.under[pathKey(path)]; len(found) > 0 && found[0].valueStart > 0 && len(found[0].path) == len(path) {
		return found[0]
	}
	return nil
}

func (f *tomlFile) change(change Setting) error {
	path := append(slices.Clone(change.Table), change.Key)
	for length := 1; length < len(path); length++ {
		if braces := f.value(path[:length]); braces != nil {
			return f.changeInline(braces, path[length:], change.Value)
		}
	}
	if change.Value == nil {
		for _, found := range f.under[pathKey(path)] {
			f.splices = append(f.splices, splice{found.start, f.lineEnd(found.end - 1), ""})
		}
	} else if found := f.value(path); found != nil {
		f.splices = append(f.splices, splice{found.valueStart, found.end, " " + literal(change.Value)})
	} else {
		f.addKey(path, literal(change.Value))
	}
	return nil
}

// addKey puts a key under its table's header, or beside the dotted keys that make up the table, or else in a new table.
func (f *tomlFile) addKey(path []string, value string) {
	table := path[:len(path)-1]
	for _, found := range f.under[pathKey(table)] {
		if found.depth <= len(table) {
			at := f.lineEnd(found.end - 1)
			f.splices = append(f.splices, splice{at, at, dottedName(path[found.depth:]...) + " = " + value + "\n"})
			return
		}
	}
	name := dottedName(table...)
	if f.newKeys[name] == "" {
		f.newTables = append(f.newTables, name)
	}
	f.newKeys[name] += dottedName(path[len(table)]) + " = " + value + "\n"
}

func (f *tomlFile) changeInline(braces *statement, path []string, value any) error {
	if f.inline[braces] == nil {
		var decoded struct{ Table map[string]any }
		if err := toml.Unmarshal([]byte("table ="+f.text[braces.valueStart:braces.end]), &decoded); err != nil {
			return err
		}
		f.inline[braces] = decoded.Table
		if decoded.Table == nil {
			f.inline[braces] = map[string]any{}
		}
	}
	table, key := f.inline[braces], path[len(path)-1]
	for _, name := range path[:len(path)-1] {
		inner, exists := table[name].(map[string]any)
		if !exists {
			inner = map[string]any{}
			table[name] = inner
		}
		table = inner
	}
	if table[key] = value; value == nil {
		delete(table, key)
	}
	return nil
}

func (f *tomlFile) edited() string {
	for braces, table := range f.inline {
		f.splices = append(f.splices, splice{braces.valueStart, braces.end, " " + literal(table)})
	}
	// A line that is added goes before one that is removed at the same place.
	slices.SortStableFunc(f.splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var text strings.Builder
	done := 0
	for _, next := range f.splices {
		text.WriteString(f.text[done:next.start] + next.text)
		done = next.end
	}
	text.WriteString(f.text[done:])
	for _, name := range f.newTables {
		text.WriteString("\n[" + name + "]\n" + f.newKeys[name])
	}
	return text.String()
}
