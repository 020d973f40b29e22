package blackhole

import (
	"testing"
	"time"

	"muster/internal/state/holds"
	"muster/services/health"
)

func TestWhenAFaultExplainsADrain(t *testing.T) {
	drained := time.Unix(1e9, 0)
	held := holds.List{{Holder: "upgrade", Since: drained.Add(-time.Hour)}, {Holder: holds.BlackHole, Since: drained}}
	for _, c := range []struct {
		name          string
		earlierKind   string
		before, after time.Duration
		want          bool
	}{
		{"it is found at the next round", health.Drained, time.Hour, time.Minute, true},
		{"it is found much later", health.Drained, time.Hour, 10 * time.Minute, false},
		{"the node was a black hole an hour before", health.BlackHole, time.Hour, time.Minute, false},
		{"it was one last week", health.BlackHole, 7 * 24 * time.Hour, time.Minute, true},
	} {
		events := []health.Event{{Time: drained.Add(-c.before), Kind: c.earlierKind}, {Time: drained, Kind: health.BlackHole}}
		if got := isExplained(held, events, drained.Add(c.after)); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}
