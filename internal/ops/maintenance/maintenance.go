// Package maintenance plans windows in which nodes take no jobs. Grid Engine enforces and lifts them; see sge-port/calendars.go.
package maintenance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"muster/internal/state/history"
	"muster/internal/state/machines"
	"muster/internal/state/windows"
	"muster/racks"
	sge "muster/sge-port"
)

// mostWindows keeps a calendar's name, which lists them, within the length of a file's.
const mostWindows = 25

// Add plans a window of the nodes, or with none, of the whole cluster. The window has an ID if it was added, even if there is an error.
func Add(ctx context.Context, site *racks.Site, nodes []*racks.Node, start time.Time, length time.Duration, reason string) (windows.Window, error) {
	w := windows.Window{Start: start, End: start.Add(length), Reason: reason, By: history.Person(), All: len(nodes) == 0, Nodes: nodes}
	for _, node := range nodes {
		w.Machines = append(w.Machines, machines.Of(node))
	}
	if w.All {
		w.Nodes = site.Nodes
	}
	done, err := change(ctx, site, func(plan *windows.Plan) error {
		if len(plan.Unfinished(time.Now())) >= mostWindows {
			return fmt.Errorf("there are %d windows already, which is the limit", mostWindows)
		}
		plan.LastID++
		w.ID = plan.LastID
		plan.Windows = append(plan.Windows, w)
		slices.SortStableFunc(plan.Windows, func(a, b windows.Window) int { return a.Start.Compare(b.Start) })
		return nil
	})
	if !done {
		w.ID = 0
	}
	return w, err
}

// Remove cancels a window, or ends it now if it has started.
func Remove(ctx context.Context, site *racks.Site, id int) (done bool, err error) {
	return change(ctx, site, func(plan *windows.Plan) error {
		now := time.Now()
		switch i := slices.IndexFunc(plan.Windows, func(w windows.Window) bool { return w.ID == id && w.End.After(now) }); {
		case i < 0:
			return fmt.Errorf("there is no window %d, or it has ended; `muster maintenance list` shows them", id)
		case plan.Windows[i].Start.Before(now):
			plan.Windows[i].End = now
		default:
			plan.Windows = slices.Delete(plan.Windows, i, i+1)
		}
		return nil
	})
}

// change saves the edited plan before the scheduler hears of it, so that after a kill the next round or apply does the rest.
// If the scheduler refuses, both get the old plan back.
func change(ctx context.Context, site *racks.Site, edit func(*windows.Plan) error) (done bool, err error) {
	if !site.Services.Scheduler {
		return false, errors.New("the site has no scheduler (services.scheduler), so there are no jobs to keep out of a window")
	}
	cell := sge.CellOf(site)
	unlock, err := cell.LockDir(ctx, site.State.Dir)
	if err != nil {
		return false, err
	}
	defer unlock()
	old, err := windows.Read(site)
	if err != nil {
		return false, err
	}
	plan := windows.Plan{LastID: old.LastID, Windows: slices.Clone(old.Windows)}
	if err := edit(&plan); err != nil {
		return false, err
	}
	if _, err := cell.Notices(ctx); err != nil {
		return false, fmt.Errorf("qmaster does not answer, so nothing was changed: %w", err)
	}
	sync := func(ctx context.Context, plan windows.Plan) error {
		if err := plan.Save(site); err != nil {
			return err
		}
		return sge.SyncWindows(ctx, site, false, func(string) {})
	}
	now := time.Now()
	if err := sync(ctx, plan); err != nil {
		return false, errors.Join(fmt.Errorf("the windows stay as they were: %w", err), sync(context.WithoutCancel(ctx), old))
	}
	return true, settle(site, plan, now)
}
