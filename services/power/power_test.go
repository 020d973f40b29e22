package power

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"muster/internal/platform"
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

func TestWavesPaceEachCircuit(t *testing.T) {
	var nodes []*racks.Node
	for n, wiring := range []struct {
		rack                int
		circuit, controller string
	}{{1, "A", ""}, {1, "B", ""}, {1, "a; b", ""}, {1, "", "p1"}, {1, "", "p1"}, {2, " A ", ""}, {2, "C", "p1"}, {2, "", "p1"}} {
		node := &racks.Node{Name: "n" + strconv.Itoa(n), Rack: wiring.rack}
		if err := node.Set("circuit", wiring.circuit); err != nil {
			t.Fatal(err)
		} else if wiring.controller != "" {
			node.Power.Outlets = []racks.Outlet{{Controller: wiring.controller}}
		}
		nodes = append(nodes, node)
	}
	var got []string
	for _, wave := range Waves(nodes, 1) {
		got = append(got, strings.Join(racks.Names(wave), " "))
	}
	if want := []string{"n0 n1 n3", "n2 n4 n6", "n5 n7"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestThePapersControllers(t *testing.T) {
	site := &racks.Site{Platform: platform.This()}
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
