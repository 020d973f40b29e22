// Package push has running nodes fetch their settings now, instead of at their next boot.
package push

import (
	"context"
	"errors"
	"time"

	"muster/internal/fanout"
	"muster/racks"
)

const (
	fetchCommand = "/usr/libexec/muster/fetch-settings"
	timeLimit    = 3 * time.Minute
)

// DefaultFanout is high, since a node does most of the work.
const DefaultFanout = 512

// ErrFailed says that a node which is running did not take its settings. The Outcome's lines name it.
var ErrFailed = errors.New("some running nodes did not take their settings")

// Outcome has a result for each node of a push.
type Outcome []fanout.Result

// Settings pushes to the nodes, and runs their hooks even if nothing has changed. It unmounts nothing.
// An error is a fault on the head; a node's own is in the Outcome.
func Settings(ctx context.Context, site *racks.Site, nodes []*racks.Node) (outcome Outcome, err error) {
	outputs, err := fetch(ctx, site, nodes, "all", DefaultFanout)
	for _, output := range outputs {
		outcome = append(outcome, output.Result)
	}
	return outcome, err
}

// fetch runs configure on the nodes, with MUSTER_PUSH set to the mode.
func fetch(ctx context.Context, site *racks.Site, nodes []*racks.Node, mode string, atOnce int) ([]fanout.Output, error) {
	if len(nodes) == 0 {
		return nil, nil
	}
	options := fanout.AsRoot(site)
	options.Fanout, options.CommandTimeout = atOnce, timeLimit
	return fanout.Gather(ctx, fanout.Targets(nodes), "exec env MUSTER_PUSH="+mode+" "+fetchCommand, options)
}

// Missed describes the nodes that did not take their settings, a line for each cause.
func (o Outcome) Missed() []string { return fanout.Summary(o) }

// Report sums up the push for the admin, and gives ErrFailed if a node failed. A node that is off is no failure.
func (o Outcome) Report(say func(string, ...any)) error {
	if len(o) == 0 {
		return nil
	}
	count := map[fanout.Status]int{}
	for _, result := range o {
		count[result.Status]++
	}
	say("%d of %d nodes have the change", count[fanout.OK], len(o))
	for _, line := range o.Missed() {
		say("%s", line)
	}
	if count[fanout.OK] < len(o) {
		say("the others take it when they boot, or from `muster user push`")
	}
	if count[fanout.OK]+count[fanout.Unreachable] < len(o) {
		return ErrFailed
	}
	return nil
}
