package racks

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	maxSettingsLines    = 1_000_000
	maxSettingsLineSize = 1 << 20
	// maxSettingsMarks bounds the parser's memory, since each key and value needs one of settingsMarks.
	maxSettingsMarks = 500_000
	settingsMarks    = "=,.[{"
	// maxSettingsKeys bounds the decoder's time, which grows with its square.
	maxSettingsKeys = 60_000
	maxSettingsPath = 32
	// maxUnknownSettings is low, since the decoder searches and quotes the file for each one.
	maxUnknownSettings = 10
)

// checkSettingsLimits refuses a cluster.toml that would cost too much to decode. Other faults are left to the decoder.
func checkSettingsLimits(path, text string) error {
	if err := CheckLines(path, text, maxSettingsLines, maxSettingsLineSize); err != nil {
		return err
	}
	marks := 0
	for offset := range len(text) {
		if strings.IndexByte(settingsMarks, text[offset]) < 0 {
			continue
		}
		marks++
		if marks > maxSettingsMarks {
			return fmt.Errorf("%s:%d: more than the limit of %d of the marks %s", path, LineAt(text, offset), maxSettingsMarks, settingsMarks)
		}
	}

	counter := keyCounter{file: path, text: text}
	root := settingsKey{holds: reflect.TypeFor[Settings]()}
	table := root
	var parser unstable.Parser
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		var err error
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			err = counter.countValue(table, node)
		} else {
			table, err = counter.countKey(root, node)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A settingsKey is a place in Settings.
type settingsKey struct {
	path  []string
	holds reflect.Type // nil if the setting is unknown
}

// A keyCounter counts the keys of cluster.toml, and those that Settings lacks.
type keyCounter struct {
	file, text    string
	keys, unknown int
	firstUnknown  error
	format        int
}

// countKey takes a table's header or a key with its value.
func (c *keyCounter) countKey(parent settingsKey, node *unstable.Node) (settingsKey, error) {
	key, offset := settingsKey{append([]string{}, parent.path...), parent.holds}, 0
	for parts := node.Key(); parts.Next(); {
		name := string(parts.Node().Data)
		key, offset = settingsKey{append(key.path, name), typeUnder(key.holds, name)}, int(parts.Node().Raw.Offset)
		if len(key.path) > maxSettingsPath {
			return key, fmt.Errorf("%s:%d: keys are nested more than the limit of %d deep", c.file, LineAt(c.text, offset), maxSettingsPath)
		}
	}
	c.keys++
	if c.keys > maxSettingsKeys {
		return key, fmt.Errorf("%s:%d: more than the limit of %d keys and tables", c.file, LineAt(c.text, offset), maxSettingsKeys)
	}
	if key.holds != nil {
		return key, nil
	}
	c.unknown++
	if c.unknown == 1 {
		c.firstUnknown = fmt.Errorf("%s:%d: unknown setting %.200s", c.file, LineAt(c.text, offset), strings.Join(key.path, "."))
	}
	switch {
	case c.unknown <= maxUnknownSettings:
		return key, nil
	case c.format > Format:
		return key, fmt.Errorf("%s: format %d is from a later muster; this one reads format %d", c.file, c.format, Format)
	}
	return key, c.firstUnknown
}

func (c *keyCounter) countValue(parent settingsKey, node *unstable.Node) error {
	switch node.Kind {
	case unstable.KeyValue:
		key, err := c.countKey(parent, node)
		if err != nil {
			return err
		}
		if len(key.path) == 1 && key.path[0] == "format" {
			c.format, _ = strconv.Atoi(string(node.Value().Data))
		}
		return c.countValue(key, node.Value())
	case unstable.Array, unstable.InlineTable:
		for children := node.Children(); children.Next(); {
			if err := c.countValue(parent, children.Node()); err != nil {
				return err
			}
		}
	}
	return nil
}

// typeUnder gives the type of the setting name in a table of type parent, or nil if there is none.
func typeUnder(parent reflect.Type, name string) reflect.Type {
	if parent == nil {
		return nil
	}
	switch parent.Kind() {
	case reflect.Pointer, reflect.Slice:
		return typeUnder(parent.Elem(), name)
	case reflect.Map:
		return parent.Elem()
	case reflect.Struct:
		for _, field := range fieldsOf(parent) {
			tag, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			if strings.EqualFold(tag, name) && tag != "" || tag == "" && !field.Anonymous && field.IsExported() && strings.EqualFold(field.Name, name) {
				return field.Type
			}
		}
		return nil
	}
	return parent // The decoder stops at the first value that it cannot take as a table.
}

// knownFields spares each of a site's thousands of keys a walk through Settings.
var knownFields sync.Map

func fieldsOf(table reflect.Type) []reflect.StructField {
	fields, known := knownFields.Load(table)
	if !known {
		fields, _ = knownFields.LoadOrStore(table, reflect.VisibleFields(table))
	}
	return fields.([]reflect.StructField)
}
