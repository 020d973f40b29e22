package blackhole

import (
	"context"
	"errors"
	"slices"
	"time"

	"muster/internal/ops/auto/round"
	"muster/internal/ops/drain"
	"muster/internal/state/holds"
	"muster/racks"
	"muster/services/health"
)

// checksLag is the longest that health checks take to report what has made a node fail its jobs.
// A later fault is more likely the work of someone who is fixing the node.
const checksLag = 5 * time.Minute

// leaveToChecks lifts the hold of a black hole whose health checks have since found a fault, such as a full disk.
// Jobs can fail before the sensor next reports, and which came first must not decide whether the node needs an admin.
func leaveToChecks(ctx context.Context, r *round.Round) error {
	faulty := slices.DeleteFunc(slices.Clone(r.Nodes), func(node round.Node) bool { return !node.Holds.Has(holds.BlackHole) || !hasFault(node) })
	if len(faulty) == 0 {
		return nil
	}
	records, err := health.ReadRecords(r.Site)
	if err != nil {
		return err
	}
	for _, node := range faulty {
		if !isExplained(node.Holds, records.Of(node.Node, r.Now).Events, r.Now) {
			continue
		}
		nodes := []*racks.Node{node.Node}
		if !r.DryRun {
			if err := drain.Resume(ctx, r.Site, nodes, holds.BlackHole); err != nil {
				return err
			}
		}
		text := "left to its health checks, which have found why: " + node.State.Sensor.Faults
		if err := errors.Join(r.Record(nodes, health.BlackHole, text), r.Refresh(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// isExplained says whether a fault that is seen now accounts for the drain. It never does for a node that was a black hole
// in the day before, so a fault that comes and goes cannot keep letting it in.
func isExplained(held holds.List, events []health.Event, now time.Time) bool {
	drained := held[slices.IndexFunc(held, func(hold holds.Hold) bool { return hold.Holder == holds.BlackHole })].Since
	return now.Sub(drained) <= checksLag && !slices.ContainsFunc(events, func(event health.Event) bool {
		return event.Kind == health.BlackHole && event.Time.Before(drained) && drained.Sub(event.Time) < 24*time.Hour
	})
}
