package maintenance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"muster/internal/ops/auto/round"
	"muster/internal/state"
	"muster/internal/state/windows"
	"muster/racks"
	"muster/services/health"
	sge "muster/sge-port"
)

// The kinds of event in a node's history.
const (
	Started = "maintenance"
	Ended   = "maintenance-end"
)

// Step notes the windows that have started or ended, and clears the latter out of the scheduler. It also gives
// the windows to a queue or calendar that the admin has made since. No window needs it in order to start or end.
func Step(ctx context.Context, r *round.Round) error {
	if plan, err := windows.Read(r.Site); err != nil || len(plan.Windows) == 0 {
		return err
	}
	unlock, err := state.TryLockDir(r.Site.State.Dir)
	if errors.Is(err, state.ErrLocked) {
		return nil // an apply is running
	} else if err != nil {
		return err
	}
	defer unlock()
	plan, err := windows.Read(r.Site)
	if err != nil {
		return err
	}
	if err := sge.SyncWindows(ctx, r.Site, r.DryRun, r.Say); err != nil {
		return err
	}
	for _, w := range plan.Windows {
		for _, event := range dueEvents(w, r.Now) {
			r.Say(fmt.Sprintf("%s: %s: %s", w.Notice().Where, event.Kind, event.Text))
			if event.Kind == Started && w.End.After(r.Now) {
				err = errors.Join(err, tellOfJobs(r, w))
			}
		}
	}
	if r.DryRun {
		return err
	}
	return errors.Join(err, settle(r.Site, plan, r.Now))
}

func tellOfJobs(r *round.Round, w windows.Window) error {
	covered, jobs := map[string]bool{}, map[string]bool{}
	for _, node := range w.Nodes {
		covered[node.Name] = true
	}
	for _, node := range r.Nodes {
		for _, job := range node.State.Jobs {
			if covered[node.Name] {
				jobs[fmt.Sprintf("%d of %s", job.ID, job.Owner)] = true
			}
		}
	}
	if len(jobs) == 0 {
		return nil
	}
	return r.Tell(fmt.Sprintf("Maintenance window %d has started, and jobs still run on its nodes.\n%s\nThey are left running: %s.", w.ID, w.Notice(), racks.Abridge(racks.SortedKeys(jobs), 20)))
}

// dueEvents have the window's own times, however late they are noted.
func dueEvents(w windows.Window, now time.Time) (events []health.Event) {
	text := strings.TrimSuffix(fmt.Sprintf("window %d, planned by %s: %s", w.ID, w.By, w.Reason), ": ")
	if !w.Begun && !w.Start.After(now) {
		events = append(events, health.Event{Time: w.Start, Kind: Started, Text: text})
	}
	if !w.End.After(now) {
		events = append(events, health.Event{Time: w.End.Truncate(time.Second), Kind: Ended, Text: text})
	}
	return events
}

// settle puts what is due into the nodes' history, and saves the plan without the windows that have ended.
func settle(site *racks.Site, plan windows.Plan, now time.Time) error {
	for i, w := range plan.Windows {
		if events := dueEvents(w, now); len(events) > 0 {
			if err := note(site, w.Nodes, events); err != nil {
				return err
			}
			plan.Windows[i].Begun = true
		}
	}
	plan.Windows = plan.Unfinished(now)
	return plan.Save(site)
}

func note(site *racks.Site, nodes []*racks.Node, events []health.Event) error {
	return health.Edit(site, func(records health.Records, now time.Time) {
		for _, node := range nodes {
			record := records.Of(node, now)
			for _, event := range events {
				// It is there already if a kill came before the plan was saved.
				if !slices.ContainsFunc(record.Events, func(old health.Event) bool {
					return old.Kind == event.Kind && old.Text == event.Text && old.Time.Equal(event.Time)
				}) {
					record.Add(event.Time, event.Kind, event.Text)
				}
			}
		}
	})
}
