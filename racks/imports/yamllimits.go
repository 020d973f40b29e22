package imports

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"muster/racks"
)

const (
	// maxYAMLEntries bounds the parser's memory: an entry makes at most three nodes, of some 200 bytes.
	maxYAMLEntries = 750_000
	maxYAMLDepth   = 32
	// maxYAMLValues counts a value again for each alias that leads to it.
	maxYAMLValues = 3 * maxYAMLEntries
	// The decoder compares each key of a mapping with every other.
	maxYAMLKeys = 500
	maxProfiles = 10_000
)

// checkYAMLEntries counts the marks that can start a key or an item, before anything is parsed.
func (r *reader) checkYAMLEntries(text string) error {
	entries := 0
	for i := range len(text) {
		// Its prefix would be copied into every value that uses it.
		if strings.HasPrefix(text[i:], "%TAG") && (i == 0 || text[i-1] == '\n' || text[i-1] > '~') {
			return r.fault(racks.LineAt(text, i), "a %%TAG directive has no place in nodes.conf")
		}
		// YAML has line ends outside ASCII too.
		beforeSpace := i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~'
		if strings.IndexByte(",[{", text[i]) < 0 && (!beforeSpace || strings.IndexByte(":-?", text[i]) < 0) {
			continue
		}
		entries++
		if entries > maxYAMLEntries {
			return r.fault(racks.LineAt(text, i), "more than the limit of %d keys and list items", maxYAMLEntries)
		}
	}
	return nil
}

// A yamlWalk measures a parsed file as decoding will see it, with every alias followed.
type yamlWalk struct {
	*reader
	values, bytes int
}

// check takes a value that stands under key, depth levels down. Faults behind an alias are put on its line, if that is given.
func (w *yamlWalk) check(node *yaml.Node, key string, depth, aliasLine int) error {
	line := aliasLine
	if line == 0 {
		line = node.Line
	}
	if node.Kind == yaml.AliasNode {
		return w.check(node.Alias, key, depth, line)
	}
	w.values, w.bytes = w.values+1, w.bytes+len(node.Value)
	switch {
	case depth > maxYAMLDepth:
		return w.fault(line, "nested more than the limit of %d deep", maxYAMLDepth)
	case w.values > maxYAMLValues || w.bytes > racks.MaxFileSize:
		return w.fault(line, "with aliases written out, more than the limit of %d values or %d MiB", maxYAMLValues, racks.MaxFileSize>>20)
	}
	isMapping := node.Kind == yaml.MappingNode
	// The nodes are decoded one by one, and have checks of their own.
	if isMapping && (depth != 2 || key != "nodes") {
		most := maxYAMLKeys
		if depth == 2 && key == "nodeprofiles" {
			most = maxProfiles
		}
		if err := w.checkKeys(node, most); err != nil {
			return err
		}
	}
	for i, child := range node.Content {
		key := ""
		if isMapping && i%2 == 1 {
			key = node.Content[i-1].Value
		}
		if err := w.check(child, key, depth+1, aliasLine); err != nil {
			return err
		}
	}
	return nil
}

// checkKeys stops at the first repeated key, where the decoder would make an error for every pair of them.
func (w *yamlWalk) checkKeys(mapping *yaml.Node, most int) error {
	if len(mapping.Content) > 2*most {
		return w.fault(mapping.Line, "more than the limit of %d keys in one mapping", most)
	}
	lines := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		if first, repeated := lines[key.Value]; repeated {
			return w.fault(key.Line, "the key %.80q is on line %d already", key.Value, first)
		}
		lines[key.Value] = key.Line
	}
	return nil
}
