package web

import (
	"testing"
	"time"

	ganglia "muster/ganglia-freebsd"
)

func TestGraphShowsFiguresAndGaps(t *testing.T) {
	end := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	history := ganglia.History{Start: end.Add(-time.Hour), Step: 900, Series: map[string][]*float64{
		"load_one": {new(0.0), new(2.0), nil, nil, new(3.5)},
		"mem_free": {new(2e6)},
	}}
	graphs := drawGraphs(history, spans[0], end)
	if len(graphs) != 2 {
		t.Fatalf("%d graphs of 2 metrics", len(graphs))
	}
	load, memory := graphs[0], graphs[1]
	for _, pair := range [][2]string{
		{load.Lines[0].Path, "M58.0 118.0h0L141.5 63.0M392.0 21.8h0"}, {load.Lines[0].Last, "3.5"},
		{load.Levels[2].Label, "4"}, {load.Times[1].Label, "11:30"},
		{memory.Lines[0].Last, "2.05 GB"}, {memory.Levels[2].Label, "3 GB"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}
