package boot

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"muster/internal/ops/drain"
	"muster/internal/ops/guard"
	"muster/racks"
	sge "muster/sge-port"
)

const holder = "power"

// ErrBusy says that nodes have jobs.
var ErrBusy = errors.New("jobs are running")

// CheckIdle fails with ErrBusy if a node has a job, and otherwise gives the nodes that the scheduler knows.
func CheckIdle(ctx context.Context, site *racks.Site, nodes []*racks.Node) (listed []*racks.Node, err error) {
	if !site.Services.Scheduler {
		return nil, nil
	}
	state, err := sge.CellOf(site).State(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether jobs are running: %w", err)
	}
	names, err := guard.NamesInForce(site, nodes)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether jobs are running: %w", err)
	}
	for _, node := range nodes {
		if old := names[node]; old != node.Name && len(state.Hosts[old].Jobs) > 0 {
			return nil, fmt.Errorf("%w on %s, which the scheduler still knows as %s", ErrBusy, node.Name, old)
		}
	}
	listed = slices.DeleteFunc(slices.Clone(nodes), func(node *racks.Node) bool { _, known := state.Hosts[node.Name]; return !known })
	if busy := slices.DeleteFunc(slices.Clone(listed), func(node *racks.Node) bool { return len(state.Hosts[node.Name].Jobs) == 0 }); len(busy) > 0 {
		return listed, fmt.Errorf("%w on %s", ErrBusy, racks.Fold(busy))
	}
	return listed, nil
}

// WhileIdle runs act only if no node has a job, and keeps new jobs off the nodes until act returns.
func WhileIdle(ctx context.Context, site *racks.Site, nodes []*racks.Node, act func()) (refusal, fault error) {
	listed, refusal := CheckIdle(ctx, site, nodes)
	if refusal != nil {
		return refusal, nil
	}
	if len(listed) > 0 {
		defer func() { fault = drain.Resume(context.WithoutCancel(ctx), site, listed, holder) }()
		if refusal = drain.Drain(ctx, site, listed, holder, "its power is being switched"); refusal == nil {
			_, refusal = CheckIdle(ctx, site, listed) // a job may have started just before the drain
		}
	}
	if refusal == nil {
		act()
	}
	return refusal, nil
}
