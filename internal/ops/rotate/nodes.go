package rotate

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"muster/internal/fanout"
	"muster/internal/nodestate"
	"muster/internal/ops/push"
	"muster/internal/service"
	"muster/racks"
	"muster/racks/nodeset"
	"muster/services/power"
)

const (
	nodesAtOnce = 512
	stepLimit   = 30 * time.Second
	// restartLimit is how long a node's daemon may take to answer with a new key.
	restartLimit = 15 * time.Second
)

// causes says why nodes are not done, by name.
type causes map[string]string

func (c causes) nodes() string { return nodeset.Fold(slices.Collect(maps.Keys(c))) }

func (c causes) lines() (lines []string) {
	nodesOf := map[string][]string{}
	for node, cause := range c {
		nodesOf[cause] = append(nodesOf[cause], node)
	}
	for _, cause := range racks.SortedKeys(nodesOf) {
		lines = append(lines, nodeset.Fold(nodesOf[cause])+": "+cause)
	}
	return lines
}

// split gives the nodes that have a cause, and the others.
func (c causes) split(nodes []*racks.Node) (with, without []*racks.Node) {
	for _, node := range nodes {
		if c[node.Name] != "" {
			with = append(with, node)
		} else {
			without = append(without, node)
		}
	}
	return with, without
}

// check gives the nodes that fail it. An error is a fault on the head.
type check func(context.Context, []*racks.Node) (causes, error)

func asRoot(site *racks.Site) fanout.Options {
	options := fanout.AsRoot(site)
	options.Fanout, options.CommandTimeout = nodesAtOnce, stepLimit
	return options
}

// script gives the check that a script succeeds.
func script(options fanout.Options, text string, args ...string) check {
	return func(ctx context.Context, nodes []*racks.Node) (causes, error) {
		outputs, err := fanout.GatherScript(ctx, fanout.Targets(nodes), options, text, args...)
		failed := causes{}
		for _, output := range outputs {
			if output.Status != fanout.OK {
				said, _, _ := strings.Cut(strings.TrimSpace(output.Stderr), "\n")
				failed[output.Node] = cmp.Or(strings.Join(strings.FieldsFunc(said, unicode.IsControl), " "), describe(output.Result))
			}
		}
		return failed, err
	}
}

func describe(result fanout.Result) string {
	if errors.Is(result.Err, fanout.ErrSilent) {
		return "it does not answer, and is not known to be off"
	} else if result.Err == nil {
		return string(result.Status)
	}
	return result.Err.Error()
}

// deliver pushes to the nodes, and gives those that may be running and do not pass hasKey.
// The check decides, since a push may fail for another reason after it has brought the key.
func (r *rotation) deliver(ctx context.Context, nodes []*racks.Node, hasKey check) (causes, error) {
	outcome, err := push.Settings(ctx, r.site, nodes)
	if err != nil {
		return nil, err
	}
	unreached, pushFaults := causes{}, causes{}
	for _, result := range outcome {
		if result.Status == fanout.Unreachable {
			unreached[result.Node] = describe(result)
		} else if result.Status != fanout.OK {
			pushFaults[result.Node] = "it did not take its settings: " + describe(result)
		}
	}
	_, left := unreached.split(nodes)
	var held causes
	_ = service.Await(ctx, restartLimit, func(ctx context.Context) error {
		held, err = hasKey(ctx, left)
		if left, _ = held.split(left); err == nil && len(left) > 0 {
			return errors.New("not yet")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for node, cause := range held {
		held[node] = cmp.Or(pushFaults[node], cause)
	}
	maps.Copy(held, unreached)
	if off := r.dropOff(ctx, held); len(off) > 0 {
		r.Say("%s: off, and will boot with the new key", nodeset.Fold(off))
	}
	return held, nil
}

// dropOff takes out the nodes that muster switched off, or whose BMC or outlet says that they are.
// A node keeps its keys only in RAM.
func (r *rotation) dropOff(ctx context.Context, held causes) (off []string) {
	nodes, _ := held.split(r.site.Nodes)
	for _, node := range nodestate.Collect(ctx, r.site, nodes, nodestate.AskPorts|nodestate.AskOff|nodestate.AskPower).Nodes {
		if node.Off != nil || node.Power == power.Off {
			off = append(off, node.Name)
			delete(held, node.Name)
		}
	}
	return off
}
