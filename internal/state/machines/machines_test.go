package machines

import (
	"fmt"
	"strings"
	"testing"

	"muster/racks"
)

// siteOf reads "a=1 b=2": names, and the last digit of each MAC.
func siteOf(t *testing.T, nodes string) *racks.Site {
	t.Helper()
	site := &racks.Site{}
	for _, pair := range strings.Fields(nodes) {
		name, digit, _ := strings.Cut(pair, "=")
		mac, err := racks.ParseMAC("02:00:00:00:00:0" + digit)
		if err != nil {
			t.Fatal(err)
		}
		site.Nodes = append(site.Nodes, &racks.Node{Name: name, MAC: mac})
	}
	return site
}

func TestEntriesFollowTheirMachines(t *testing.T) {
	// An entry is made for a in the site "a=1 b=2". Each later site is applied.
	for _, c := range []struct{ what, sites, want string }{
		{"nothing", "a=1 b=2", "a"},
		{"a rename", "c=1 b=2", "c"},
		{"swapped names", "b=1 a=2", "b"},
		{"a board swap", "a=9 b=2", "a"},
		{"a board swap, then a rename", "a=9 b=2, c=9 b=2", "c"},
		{"a rename, and a new machine under the old name", "c=1 a=9 b=2", "c"},
		{"a removal and a return", "b=2, b=2 d=1", "d"},
		{"a removal, then a new machine", "b=2, a=9 b=2", "02:00:00:00:00:01"},
		{"a removal, a new machine and a return", "b=2, a=9 b=2, a=9 b=2 d=1", "d"},
		{"a known machine under the name", "a=2", "02:00:00:00:00:01"},
	} {
		// A file of a release has no MACs. An apply that is killed rewrites a file twice.
		for _, mac := range []string{"", "02:00:00:00:00:01"} {
			for rewrites := 1; rewrites <= 2; rewrites++ {
				entries, applied := map[string]string{"a": mac}, macsOf(siteOf(t, "a=1 b=2"))
				for nodes := range strings.SplitSeq(c.sites, ",") {
					machines := newTracker(siteOf(t, nodes), applied)
					for range rewrites {
						entries = Rekey(machines, entries, func(mac string) string { return mac }, nil)
						for name := range entries {
							if node := machines.Named(name); node != nil {
								entries[name] = node.MAC.String()
							}
						}
					}
					applied = machines.AsApplied().applied
				}
				if got := fmt.Sprint(racks.SortedKeys(entries)); got != "["+c.want+"]" {
					t.Errorf("%s (MAC %q, %d rewrites): got %s, want %s", c.what, mac, rewrites, got, c.want)
				}
			}
		}
	}
}
