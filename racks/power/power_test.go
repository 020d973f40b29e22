package power

import (
	"os"
	"slices"
	"strings"
	"testing"

	"muster/racks"
)

func TestWavesStartRacksInTurn(t *testing.T) {
	var nodes []*racks.Node
	for _, rack := range []struct{ number, nodes int }{{7, 1}, {1, 5}, {3, 2}} {
		for n := 1; n <= rack.nodes; n++ {
			nodes = append(nodes, &racks.Node{Name: racks.NodeName(rack.number, n), Rack: rack.number})
		}
	}
	var got []string
	for _, wave := range Waves(nodes, 2) {
		got = append(got, strings.Join(racks.Names(wave), " "))
	}
	if want := []string{"r01n01 r01n02", "r01n03 r01n04 r03n01 r03n02", "r01n05 r07n01"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestThePapersControllers(t *testing.T) {
	site := &racks.Site{Platform: racks.ThisPlatform()}
	if _, err := os.Stat(site.Platform.PowermanDevices); err != nil {
		t.Skip("needs powerman's scripts")
	}
	for name, outlets := range map[string]int{"baytech": 8, "baytech-rpc3-nc": 8, "cyclades-pm10": 10} {
		site.Controllers = map[string]racks.Controller{"p": {Model: name}}
		if m, err := readModel(site, "p"); err != nil || len(m.plugs) != outlets {
			t.Errorf("%s: %+v, %v", name, m, err)
		}
	}
}

func TestANodesOwnPasswordComesFirst(t *testing.T) {
	own, other := &racks.Node{Name: "n1", MAC: racks.MAC{2, 0, 0, 0, 0, 1}}, &racks.Node{Name: "n10", MAC: racks.MAC{2, 0, 0, 0, 0, 10}}
	site := &racks.Site{Dir: t.TempDir() + "/site", Nodes: []*racks.Node{own, other}}
	if err := own.Set("bmc", "bmc1"); err != nil {
		t.Fatal(err)
	}
	if _, _, err := Password(site, own); err != ErrNoPassword {
		t.Errorf("before any is set: %v", err)
	}
	for _, bad := range []string{"", "two words", "two\nlines", strings.Repeat("x", 21)} {
		if SetPassword(site, nil, bad) == nil {
			t.Errorf("%q was taken", bad)
		}
	}
	if SetPassword(site, site.Nodes[:1], "own") != nil || SetPassword(site, nil, "common") != nil {
		t.Fatal("a good password was refused")
	}
	for node, want := range map[*racks.Node]string{own: "own", other: "common"} {
		file, got, _ := Password(site, node)
		if info, err := os.Stat(file); err != nil || got != want || info.Mode().Perm() != 0o600 {
			t.Errorf("%s has %q in %s: %v", node, got, file, err)
		}
	}
}
