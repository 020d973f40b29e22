package lostjobs

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"muster/internal/ops/auto/round"
	"muster/racks"
	sge "muster/sge-port"
)

func TestWhatProvesALoss(t *testing.T) {
	started := time.Unix(1e9, 0)
	before, after := started.Add(-time.Hour), started.Add(time.Hour)
	found := map[string]finding{
		"off":        {isOff: true, asked: after},
		"off-before": {isOff: true, asked: before},
		"restarted":  {booted: after},
		"clock-set":  {booted: after, active: map[string]bool{"7.1": true}},
		"just-ended": {booted: before},
	}
	s := step{Round: &round.Round{}}
	for _, name := range append(racks.SortedKeys(found), "sound", "silent") {
		node := round.Node{Node: &racks.Node{Name: name}}
		node.State.Queue.Lost = name == "silent" || found[name].isOff
		s.Nodes = append(s.Nodes, node)
	}
	for _, c := range []struct {
		nodes       []string
		state, want string
	}{
		{[]string{"off"}, "r", "off was off false"},
		{[]string{"off"}, "t", "off was off false"},
		{[]string{"restarted"}, "r", "restarted restarted false"},
		{[]string{"sound", "off"}, "r", "off was off true"},
		{[]string{"restarted", "off"}, "r", "restarted restarted false"},
		{[]string{"silent"}, "r", ""},
		{[]string{"silent", "off"}, "r", ""},
		{[]string{"off", "silent"}, "r", ""},
		{[]string{"off-before"}, "r", ""},
		{[]string{"restarted"}, "t", ""},
		{[]string{"clock-set"}, "r", ""},
		{[]string{"just-ended"}, "r", ""},
	} {
		losses, undecided := s.judge([]sge.Run{{Job: sge.Job{ID: 7, State: c.state, Started: sge.Time{Time: started}}, Nodes: c.nodes}}, found)
		got := ""
		for _, l := range losses {
			got += fmt.Sprint(l.node, " ", l.cause, " ", l.lingers)
		}
		if got != c.want {
			t.Errorf("a job in state %s on %v: got %q, want %q", c.state, c.nodes, got, c.want)
		}
		if slices.Contains(c.nodes, "restarted") != undecided["restarted"] {
			t.Errorf("a job on %v: a node must be asked again for as long as it lacks a job, and no longer", c.nodes)
		}
	}
}
