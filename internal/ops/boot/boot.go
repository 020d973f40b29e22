// Package boot starts and stops nodes without ending jobs, and follows each boot to its end.
package boot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"muster/internal/nodestate"
	"muster/internal/state/poweroff"
	"muster/racks"
	"muster/racks/nodeset"
	"muster/services/power"
)

// restTime lets a power supply run down between off and on.
const restTime = 2 * time.Second

// Options say how to start nodes.
type Options struct {
	power.Switch
	// Wait follows each boot to its end, and cycles a node that spends Timeout in one stage, up to Retries times.
	Wait    bool
	Timeout time.Duration
	Retries int
	Reason  string // why nodes are switched off
	// PXE has the BMCs put the network first for each boot, in the mode Firmware if that is set.
	PXE      bool
	Firmware racks.Firmware

	Say  func(format string, args ...any) // gets progress, if set
	Done func(Result)                     // hears of each node as it ends, if set
}

// DefaultOptions gives the site's own options for boots that are waited for.
func DefaultOptions(site *racks.Site) Options {
	return Options{Switch: power.Switch{Site: site}, Wait: true, Timeout: site.Power.BootTimeout.Duration, Retries: site.Power.Retries}
}

func (o Options) say(format string, args ...any) {
	if o.Say != nil {
		o.Say(format, args...)
	}
}

// Result is what became of one node. Err leaves out its name, so that like faults fold together.
type Result struct {
	Node  string
	Stage Stage
	Boots int
	Err   error
}

// Failures describes the nodes that failed, a line for each cause.
func Failures(results []Result) (lines []string) {
	byCause := map[string][]string{}
	for _, result := range results {
		if result.Err != nil {
			byCause[result.Err.Error()] = append(byCause[result.Err.Error()], result.Node)
		}
	}
	for cause, names := range byCause {
		lines = append(lines, fmt.Sprintf("%s: %s", nodeset.Fold(names), cause))
	}
	slices.Sort(lines)
	return lines
}

// On powers the nodes on. One that was on already is never cycled while it may be running a job.
func On(ctx context.Context, nodes []*racks.Node, options Options) []Result {
	f := newFollower(nodes, options)
	if options.Wait {
		for _, n := range f.nodes {
			n.wasOn = true
		}
		for _, node := range nodestate.Unpowered(ctx, options.Switch, nodes) {
			f.byName[node.Name].wasOn = false
		}
	}
	return f.run(ctx, nodes, func() { options.On(ctx, f.setPXE(ctx, nodes), f.send) })
}

// Cycle cuts the nodes' power and starts them again, whatever they run. It also starts one that was off.
func Cycle(ctx context.Context, nodes []*racks.Node, options Options) []Result {
	f := newFollower(nodes, options)
	return f.run(ctx, nodes, func() { f.cycle(ctx, nodes) })
}

func (f *follower) cycle(ctx context.Context, nodes []*racks.Node) {
	nodes = f.setPXE(ctx, nodes)
	readings := f.Off(ctx, nodes)
	var off []*racks.Node
	for _, node := range nodes {
		if readings[node.Name].Err == nil {
			off = append(off, node)
			delete(readings, node.Name)
		}
	}
	f.send(readings)
	if len(off) > 0 {
		time.Sleep(restTime)
		f.On(ctx, off, f.send)
	}
}

// run lets start work the switches while it watches the nodes.
func (f *follower) run(ctx context.Context, nodes []*racks.Node, start func()) []Result {
	// The marks go first: from now on, a node that stays off has failed.
	markErr := poweroff.Clear(f.Site, nodes)
	var switching sync.WaitGroup
	defer switching.Wait()
	switching.Go(start)
	for f.left > 0 && ctx.Err() == nil {
		time.Sleep(pollTime)
		if hung := f.look(ctx); len(hung) > 0 {
			switching.Go(func() { f.cycle(ctx, hung) })
		}
	}
	results := make([]Result, len(f.nodes))
	for i, n := range f.nodes {
		if !n.ended {
			n.Err = cmp.Or(n.Err, fmt.Errorf("interrupted; it had reached %s", n.Stage))
		}
		results[i] = n.Result
	}
	return withFault(results, "it is on, but may still be recorded as off", markErr)
}
