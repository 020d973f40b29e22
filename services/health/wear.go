package health

import (
	"cmp"
	"math"
	"slices"
	"time"

	"muster/racks"
)

// HardwareKinds are the events that count against hardware. A full disk or a lost mount is no fault of the machine's.
var HardwareKinds = []string{"disk", "memory", Down, Swap, "smart", "mca"}

const (
	// minFailed keeps one or two bad machines from condemning their batch.
	minFailed = 3
	// maxChance is low because a report tests many groups, twice each.
	maxChance = 0.02
	day       = 24 * time.Hour
)

// Wear is one group's line of the report. It counts nodes, so that one that fails daily weighs as one.
type Wear struct {
	Group        string         `json:"group"`
	Nodes        int            `json:"nodes"`
	Failed       int            `json:"failed"`        // in the period
	FailedBefore int            `json:"failed_before"` // in as long a period before it
	Kinds        map[string]int `json:"kinds"`         // nodes by kind of failure, in the period
	Rising       bool           `json:"rising"`        // it fails more than it did
	AboveOthers  bool           `json:"above_others"`  // it fails more than the other nodes do

	watched, watchedBefore float64 // node-days
}

// WearBy reports on the last days, for each value of a column of nodes.csv. The worst group is first.
func (r Records) WearBy(nodes []*racks.Node, column string, days int, now time.Time) []Wear {
	all, groups := &Wear{Kinds: map[string]int{}}, map[string]*Wear{}
	for _, node := range nodes {
		names := []string{node.Get(column)}
		if column == "groups" && len(node.Groups) > 0 {
			names = node.Groups
		}
		record := r.Of(node, now)
		all.count(record, days, now)
		for _, name := range names {
			if groups[name] == nil {
				groups[name] = &Wear{Group: name, Kinds: map[string]int{}}
			}
			groups[name].count(record, days, now)
		}
	}
	report := []Wear{}
	for _, name := range racks.SortedKeys(groups) {
		group := *groups[name]
		group.Rising = exceeds(group.Failed, group.watched, group.FailedBefore, group.watchedBefore)
		group.AboveOthers = exceeds(group.Failed, group.watched, all.Failed-group.Failed, all.watched-group.watched)
		report = append(report, group)
	}
	slices.SortStableFunc(report, func(a, b Wear) int { return cmp.Compare(b.Failed*a.Nodes, a.Failed*b.Nodes) })
	return report
}

func (w *Wear) count(record *Record, days int, now time.Time) {
	period, age := time.Duration(days)*day, max(now.Sub(record.Since), day)
	w.Nodes++
	w.watched += float64(min(age, period)) / float64(day)
	w.watchedBefore += float64(min(max(age-period, 0), period)) / float64(day)
	kinds, before := map[string]bool{}, false
	for _, event := range record.Events {
		if ago := now.Sub(event.Time); slices.Contains(HardwareKinds, event.Kind) && ago < period {
			kinds[event.Kind] = true
		} else if slices.Contains(HardwareKinds, event.Kind) && ago < 2*period {
			before = true
		}
	}
	for kind := range kinds {
		w.Kinds[kind]++
	}
	w.Failed += min(len(kinds), 1)
	if before {
		w.FailedBefore++
	}
}

// exceeds says whether one rate of failure is higher than another by more than chance: a one-sided
// binomial test of how the failures are shared, given how the time under watch is.
func exceeds(failed int, watched float64, otherFailed int, otherWatched float64) bool {
	if failed < minFailed || otherWatched < 1 {
		return false
	}
	logFactorial := func(n int) float64 { value, _ := math.Lgamma(float64(n + 1)); return value }
	total, share, chance := failed+otherFailed, watched/(watched+otherWatched), 0.0
	for k := failed; k <= total; k++ {
		chance += math.Exp(logFactorial(total) - logFactorial(k) - logFactorial(total-k) + float64(k)*math.Log(share) + float64(total-k)*math.Log1p(-share))
	}
	return chance < maxChance
}
