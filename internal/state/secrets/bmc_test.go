package secrets

import (
	"os"
	"strings"
	"testing"

	"muster/internal/state"
	"muster/racks"
)

func TestANodesOwnPasswordComesFirst(t *testing.T) {
	own, other := &racks.Node{Name: "n1", MAC: racks.MAC{2, 0, 0, 0, 0, 1}}, &racks.Node{Name: "n10", MAC: racks.MAC{2, 0, 0, 0, 0, 10}}
	site := &racks.Site{State: state.Layout{Dir: t.TempDir(), Private: t.TempDir()}, Nodes: []*racks.Node{own, other}}
	own.Power.BMC = "bmc1"
	if _, _, err := BMCPassword(site, own); err != ErrNoBMCPassword {
		t.Errorf("before any is set: %v", err)
	}
	for _, bad := range []string{"", "two words", "two\nlines", strings.Repeat("x", 21)} {
		if SetBMCPassword(site, nil, bad) == nil {
			t.Errorf("%q was taken", bad)
		}
	}
	if SetBMCPassword(site, site.Nodes[:1], "own") != nil || SetBMCPassword(site, nil, "common") != nil {
		t.Fatal("a good password was refused")
	}
	for node, want := range map[*racks.Node]string{own: "own", other: "common"} {
		file, got, _ := BMCPassword(site, node)
		if info, err := os.Stat(file); err != nil || got != want || info.Mode().Perm() != 0o600 {
			t.Errorf("%s has %q in %s: %v", node, got, file, err)
		}
	}
}
