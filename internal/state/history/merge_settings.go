package history

import (
	"fmt"
	"maps"

	"github.com/pelletier/go-toml/v2"

	"muster/racks"
)

// mergeSettings takes the change from before to after out of now. It merges lines, which keeps comments and order,
// and trusts the result only if it has just the settings that it should.
func mergeSettings(before, after, now string) (merged string, conflicts []string) {
	if after == now {
		return before, nil
	} else if before == after {
		return now, nil
	}
	was, became, is := settingsOf(before), settingsOf(after), settingsOf(now)
	want, touched := maps.Clone(is), maps.Clone(was)
	maps.Copy(touched, became)
	for _, key := range racks.SortedKeys(touched) {
		if was[key] == became[key] || is[key] == was[key] {
			continue
		} else if is[key] != became[key] {
			conflicts = append(conflicts, key+" has been changed again")
		}
		if want[key] = was[key]; was[key] == "" {
			delete(want, key)
		}
	}
	if merged, ok := mergeLines(before, after, now); len(conflicts) > 0 || ok && maps.Equal(settingsOf(merged), want) {
		return merged, conflicts
	} else if maps.Equal(is, want) && !maps.Equal(was, became) {
		return now, nil
	}
	return now, []string{"the same part of " + racks.SettingsFile + " has been changed again"}
}

// settingsOf gives each value as text, by its dotted key. Text that is not TOML has none.
func settingsOf(text string) map[string]string {
	var document map[string]any
	if toml.Unmarshal([]byte(text), &document) != nil {
		return map[string]string{}
	}
	values := map[string]string{}
	var walk func(prefix string, table map[string]any)
	walk = func(prefix string, table map[string]any) {
		for key, value := range table {
			if inner, isTable := value.(map[string]any); isTable {
				walk(prefix+key+".", inner)
			} else {
				values[prefix+key] = fmt.Sprintf("%#v", value)
			}
		}
	}
	walk("", document)
	return values
}
