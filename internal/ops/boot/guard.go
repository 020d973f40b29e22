package boot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"muster/internal/nodestate"
	"muster/internal/ops/drain"
	"muster/internal/ops/guard"
	"muster/racks"
	"muster/services/power"
)

const holder = "power"

// ErrBusy says that nodes have jobs.
var ErrBusy = errors.New("jobs are running")

// CheckIdle fails with ErrBusy if a node has a job or serves one that has, and otherwise gives the nodes that the scheduler knows.
func CheckIdle(ctx context.Context, site *racks.Site, nodes []*racks.Node) (listed []*racks.Node, err error) {
	if !site.Services.Scheduler {
		return nil, nil
	}
	queues, err := nodestate.ReadQueues(ctx, site)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether jobs are running: %w", err)
	}
	names, err := guard.NamesInForce(site, nodes)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether jobs are running: %w", err)
	}
	for _, node := range nodes {
		if old := names[node]; old != node.Name && queues[old].Jobs > 0 {
			return nil, fmt.Errorf("%w on %s, which the scheduler still knows as %s", ErrBusy, node.Name, old)
		}
	}
	listed = slices.DeleteFunc(slices.Clone(nodes), func(node *racks.Node) bool { return !queues[node.Name].Listed })
	if busy := slices.DeleteFunc(slices.Clone(listed), func(node *racks.Node) bool { return queues[node.Name].Jobs == 0 }); len(busy) > 0 {
		return listed, fmt.Errorf("%w on %s", ErrBusy, racks.Fold(busy))
	}
	if busy := slices.DeleteFunc(site.ClientsOf(nodes), func(node *racks.Node) bool { return queues[node.Name].Jobs == 0 }); len(busy) > 0 {
		return listed, fmt.Errorf("%w on %s, with files from %s", ErrBusy, racks.Fold(busy), racks.Fold(racks.WithRole(nodes, racks.Storage)))
	}
	return listed, nil
}

// Action is On, Off or Cycle.
type Action func(context.Context, []*racks.Node, Options) []Result

// Run switches all of the nodes or none. It refuses if one cannot be switched or, unless evenIfBusy, has a job.
func (act Action) Run(ctx context.Context, nodes []*racks.Node, options Options, evenIfBusy bool) (results []Result, err error) {
	if options.PXE {
		err = power.CheckBMCs(nodes, PXETask)
	}
	if err := cmp.Or(options.Check(nodes), err); err != nil {
		return nil, fmt.Errorf("%w; nothing was switched", err)
	}
	if evenIfBusy {
		return act(ctx, nodes, options), nil
	}
	refusal, err := whileIdle(ctx, options.Site, nodes, func() { results = act(ctx, nodes, options) })
	if refusal != nil {
		return nil, fmt.Errorf("%w; nothing was switched: `muster drain` lets jobs end, and --force goes ahead", refusal)
	}
	return results, err
}

// whileIdle runs act only if no node has a job, and keeps new jobs off the nodes until act returns.
func whileIdle(ctx context.Context, site *racks.Site, nodes []*racks.Node, act func()) (refusal, fault error) {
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
