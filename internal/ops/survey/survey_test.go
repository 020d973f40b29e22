package survey

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"muster/internal/nodestate"
	"muster/internal/state/poweroff"
	"muster/racks"
	"muster/services/health"
)

func soundNodes(count int) (nodes []*racks.Node, states []nodestate.Node) {
	for i := range count {
		nodes = append(nodes, &racks.Node{Name: fmt.Sprint("n", i), Resolved: racks.Resolved{Image: "new"}})
		states = append(states, nodestate.Node{Sensor: &nodestate.Sensor{}, RunningImage: "new"})
	}
	return nodes, states
}

func TestWhatSurveysRecord(t *testing.T) {
	// A letter for each survey: o sound, f full, - silent, d silent and drained, X all nodes silent,
	// p off on purpose, P the same while qmaster still has its last reading.
	for surveys, want := range map[string]string{
		"---o": "", "o-o-o": "", "o----o": "down mended", "oddd--o": "", "oXXXo": "",
		"offfo": "full mended", "of-fo": "full mended", "ofofo": "full mended full mended",
		"oPppp--o": "", "oP---o": "", "oppo---": "down",
	} {
		nodes, _ := soundNodes(5)
		records := health.Records{}
		for _, letter := range surveys {
			_, states := soundNodes(5)
			switch letter {
			case 'f':
				states[0].Sensor.Faults = "[full] /tmp is 99% full"
			case '-', 'd':
				states[0] = nodestate.Node{Queue: nodestate.Queue{Disabled: letter == 'd'}}
			case 'p':
				states[0] = nodestate.Node{Off: &poweroff.Mark{}}
			case 'P':
				states[0].Off = &poweroff.Mark{}
			case 'X':
				clear(states)
			}
			observe(records, nodes, states, time.Now())
		}
		var kinds []string
		for _, entry := range records.History(nodes) {
			kinds = append(kinds, entry.Kind)
		}
		if got := strings.Join(kinds, " "); got != want {
			t.Errorf("%s: got %q, want %q", surveys, got, want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	nodes, states := soundNodes(5)
	states[0].RunningImage, states[2].Sensor.Faults = "old", "[full] /tmp"
	states[3], states[4] = nodestate.Node{}, nodestate.Node{Off: &poweroff.Mark{}}
	found, verdicts := judge(nodes, states)
	if want := "2 of 5 nodes are sound. Yet to boot their new image: n0. Faulty: n2. Silent: n3. Off on purpose: n4"; found.String() != want {
		t.Errorf("got %q, want %q", found, want)
	}
	const want = `n0 0 OK - runs old, and boots new next
n1 0 OK - no fault
n2 2 CRITICAL - takes no new jobs: [full] /tmp
n3 3 UNKNOWN - its sensor does not report
n4 0 OK - off on purpose
`
	if string(verdicts) != want {
		t.Errorf("got:\n%s", verdicts)
	}
}
