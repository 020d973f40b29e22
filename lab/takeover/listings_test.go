package takeover_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
)

// listings are the commands whose JSON a script may rely on.
var listings = []string{
	"nodes", "status", "rack show", "user list", "image list", "backup list", "health history", "health report",
}

// changingKeys have values that change by themselves.
var changingKeys = []string{"load"}

func (l releasedLab) readListings(t *testing.T) map[string]any {
	t.Helper()
	all := map[string]any{}
	for _, command := range listings {
		var listing []any
		out := l.Sh(t, "muster "+command+" --json 2>/dev/null")
		if err := json.Unmarshal([]byte(out), &listing); err != nil || len(listing) == 0 {
			t.Fatalf("muster %s --json lists nothing (%v):\n%s", command, err, out)
		}
		all[command] = listing
	}
	return all
}

// lostValues says where today's JSON lacks or changes what the release's had. A new key is no loss.
func lostValues(place string, released, today any) (lost []string) {
	switch released := released.(type) {
	case map[string]any:
		object, _ := today.(map[string]any)
		for key, value := range released {
			if now, kept := object[key]; !kept {
				lost = append(lost, fmt.Sprintf("%s/%s is gone", place, key))
			} else if !slices.Contains(changingKeys, key) {
				lost = append(lost, lostValues(place+"/"+key, value, now)...)
			}
		}
		return lost
	case []any:
		if list, isList := today.([]any); isList && len(list) == len(released) {
			for i := range released {
				lost = append(lost, lostValues(fmt.Sprintf("%s/%d", place, i), released[i], list[i])...)
			}
			return lost
		}
	default:
		if released == today {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %#v, and is %#v", place, released, today)}
}

func TestLostValues(t *testing.T) {
	const released = `[{"name": "a", "jobs": [], "load": 1}]`
	for today, want := range map[string]int{
		`[{"name": "a", "jobs": [], "load": 2, "new": 1}]`: 0,
		`[{"name": "b", "jobs": [], "load": 1}]`:           1,
		`[{"name": "a", "jobs": null, "load": 1}]`:         1,
		`[{"name": "a"}]`: 2,
		`[]`:              1,
	} {
		var before, after any
		must(t, errors.Join(json.Unmarshal([]byte(released), &before), json.Unmarshal([]byte(today), &after)))
		if lost := lostValues("", before, after); len(lost) != want {
			t.Errorf("%s: got %q, want %d losses", today, lost, want)
		}
	}
}
