package health

import (
	"fmt"
	"testing"
	"time"

	"muster/racks"
)

var today = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

func batch(group string, count int) (nodes []*racks.Node) {
	for i := range count {
		nodes = append(nodes, &racks.Node{Name: fmt.Sprint(group, i), Groups: []string{group}})
	}
	return nodes
}

func TestWear(t *testing.T) {
	for _, c := range []struct {
		name                      string
		kind                      string
		ageDays                   int
		now, before, others, each int // failing nodes of 40, and events for each
		rising, aboveOthers       bool
	}{
		{"a batch that starts to fail", "disk", 400, 9, 1, 2, 1, true, true},
		{"a batch that was always bad", Swap, 400, 9, 9, 2, 1, false, true},
		{"everything ages together", Down, 400, 9, 0, 36, 1, true, false},
		{"ordinary bad luck", "memory", 400, 3, 1, 8, 1, false, false},
		{"one machine that fails daily", Down, 400, 1, 0, 0, 50, false, false},
		{"full disks are the users' doing", "full", 400, 20, 0, 0, 1, false, false},
		{"no past to compare with", "disk", 30, 9, 0, 36, 1, false, false},
	} {
		old, rest, records := batch("old", 40), batch("rest", 160), Records{}
		fail := func(nodes []*racks.Node, count, daysAgo int) {
			for i, node := range nodes {
				record := records.Of(node, today.AddDate(0, 0, -c.ageDays))
				for n := 0; n < c.each && i < count; n++ {
					record.Add(today.AddDate(0, 0, -daysAgo), c.kind, "")
				}
			}
		}
		fail(old, c.before, 120)
		fail(old, c.now, 10)
		fail(rest, c.others, 10)
		for _, wear := range records.WearBy(append(old, rest...), "groups", 90, today) {
			if wear.Group == "old" && (wear.Rising != c.rising || wear.AboveOthers != c.aboveOthers) {
				t.Errorf("%s: %+v", c.name, wear)
			}
		}
	}
}

func TestRoutineEventsPushOutNoFailure(t *testing.T) {
	var record Record
	record.Add(time.Now(), Down, "")
	for range 2 * maxEvents {
		record.Add(time.Now(), routineKinds[0], "")
	}
	if len(record.Events) != maxEvents+1 || record.Events[0].Kind != Down {
		t.Errorf("%d events are left, and the first is %v", len(record.Events), record.Events[0])
	}
}
