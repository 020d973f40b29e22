package racks

import (
	"encoding"
	"fmt"
	"net/netip"
	"reflect"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// textForms are what the settings that are read from text must be.
var textForms = map[reflect.Type]string{
	reflect.TypeFor[netip.Addr]():   `an address such as "10.5.0.1"`,
	reflect.TypeFor[netip.Prefix](): `a network such as "10.5.0.0/16"`,
	reflect.TypeFor[Pool]():         `a range such as "10.5.255.1-10.5.255.254"`,
	reflect.TypeFor[Interval]():     `a length of time such as "2s" or "5m"`,
}

// findWrongType finds the first value of a file that its setting cannot hold, and says what belongs there.
// The decoder refuses the same values, but in Go's terms.
func findWrongType(path, text string, holds reflect.Type) error {
	root := settingsKey{holds: holds}
	table, checker := root, typeChecker{path, text}
	var parser unstable.Parser
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		var err error
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			err = checker.checkPair(table, node)
		} else {
			table, err = checker.checkHeader(root, node)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type typeChecker struct{ file, text string }

// follow goes down a dotted key, and gives the offset of its last part.
func (c typeChecker) follow(key settingsKey, node *unstable.Node) (_ settingsKey, offset int, err error) {
	for parts := node.Key(); parts.Next(); {
		name := string(parts.Node().Data)
		offset = int(parts.Node().Raw.Offset)
		inList := node.Kind != unstable.KeyValue // a header may name a part of a list's last table
		if key.holds != nil && !isTable(key.holds) && (!inList || !isTableList(key.holds)) {
			return key, offset, c.fault(key, offset, describeType(key.holds))
		}
		key = settingsKey{path: append(key.path[:len(key.path):len(key.path)], name), holds: typeUnder(key.holds, name)}
	}
	return key, offset, nil
}

func (c typeChecker) checkHeader(root settingsKey, node *unstable.Node) (settingsKey, error) {
	key, offset, err := c.follow(root, node)
	switch {
	case err != nil || key.holds == nil:
	case node.Kind == unstable.ArrayTable && isTableList(key.holds):
		key.holds = key.holds.Elem()
	case node.Kind == unstable.ArrayTable || !isTable(key.holds):
		err = c.fault(key, offset, describeType(key.holds))
	}
	return key, err
}

func (c typeChecker) checkPair(table settingsKey, node *unstable.Node) error {
	key, offset, err := c.follow(table, node)
	if err != nil || key.holds == nil {
		return err
	}
	return c.checkValue(key, offset, key.holds, node.Value())
}

// checkValue takes the key's whole value, or an item of it.
func (c typeChecker) checkValue(key settingsKey, offset int, holds reflect.Type, value *unstable.Node) error {
	if holds.Kind() == reflect.Pointer {
		holds = holds.Elem()
	}
	zero := reflect.New(holds)
	var fits bool
	switch reader, readsText := zero.Interface().(encoding.TextUnmarshaler); {
	case holds.Kind() == reflect.Interface:
		fits = true
	case readsText:
		err := reader.UnmarshalText(value.Data)
		fits = err == nil && value.Kind != unstable.Array && value.Kind != unstable.InlineTable
		if err != nil && value.Kind == unstable.String && holds.PkgPath() == reflect.TypeFor[Settings]().PkgPath() { // ours have plain messages
			return fmt.Errorf("%s:%d: %.200s: %w", c.file, LineAt(c.text, offset), strings.Join(key.path, "."), err)
		} else if err != nil && value.Kind == unstable.String {
			return c.fault(key, offset, fmt.Sprintf("%s, not %.80q", describeType(key.holds), value.Data))
		}
	case value.Kind == unstable.Array && holds.Kind() == reflect.Slice, value.Kind == unstable.InlineTable && isTable(holds):
		for items := value.Children(); items.Next(); {
			if err := c.checkItem(key, offset, holds, items.Node()); err != nil {
				return err
			}
		}
		fits = true
	case value.Kind == unstable.Integer && (zero.Elem().CanInt() || zero.Elem().CanUint()):
		number, _ := strconv.ParseInt(string(value.Data), 0, 64) // the decoder has words for one past 64 bits
		if zero.Elem().CanInt() && holds.OverflowInt(number) || zero.Elem().CanUint() && (number < 0 || holds.OverflowUint(uint64(number))) {
			return c.fault(key, offset, fmt.Sprintf("a number in its range, not %d", number))
		}
		fits = true
	case value.Kind == unstable.Integer || value.Kind == unstable.Float:
		fits = zero.Elem().CanFloat()
	default:
		fits = value.Kind == unstable.String && holds.Kind() == reflect.String || value.Kind == unstable.Bool && holds.Kind() == reflect.Bool
	}
	switch {
	case fits:
		return nil
	case value.Kind == unstable.Float && (zero.Elem().CanInt() || zero.Elem().CanUint()):
		return c.fault(key, offset, "a whole number")
	}
	return c.fault(key, offset, describeType(key.holds))
}

func (c typeChecker) checkItem(key settingsKey, offset int, parent reflect.Type, item *unstable.Node) error {
	if item.Kind == unstable.KeyValue {
		return c.checkPair(settingsKey{key.path, parent}, item)
	}
	return c.checkValue(key, offset, parent.Elem(), item)
}

func (c typeChecker) fault(key settingsKey, offset int, wanted string) error {
	name := fmt.Sprintf("%.200s", strings.Join(key.path, "."))
	return fmt.Errorf("%s:%d: %s must be %s", c.file, LineAt(c.text, offset), name, strings.ReplaceAll(wanted, "[NAME]", "["+name+"]"))
}

func isTable(holds reflect.Type) bool {
	if holds.Kind() == reflect.Pointer {
		return isTable(holds.Elem())
	}
	return (holds.Kind() == reflect.Struct || holds.Kind() == reflect.Map) && !reflect.PointerTo(holds).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func isTableList(holds reflect.Type) bool {
	return holds.Kind() == reflect.Slice && isTable(holds.Elem())
}

func describeType(holds reflect.Type) string {
	zero := reflect.Zero(holds)
	switch {
	case textForms[holds] != "":
		return textForms[holds]
	case holds.Kind() == reflect.Pointer:
		return describeType(holds.Elem())
	case isTable(holds):
		return "a table, headed [NAME]"
	case isTableList(holds):
		return "a list of tables, each headed [[NAME]]"
	case holds.Kind() == reflect.Slice:
		return "a list in [ ], each item " + describeType(holds.Elem())
	case holds.Kind() == reflect.Bool:
		return "true or false, with no quotes"
	case zero.CanInt() || zero.CanUint() || zero.CanFloat():
		return "a number, with no quotes"
	}
	return "text in quotes"
}
