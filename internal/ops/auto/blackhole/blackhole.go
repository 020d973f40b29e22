// Package blackhole is the automatic step that drains a node on which jobs fail at once, while they succeed on its peers.
package blackhole

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"muster/internal/ops/auto/round"
	"muster/internal/ops/drain"
	"muster/internal/state/holds"
	"muster/racks"
	"muster/racks/nodeset"
	"muster/services/health"
	sge "muster/sge-port"
	"muster/sge-port/units"
)

// Step is a round.Step.
func Step(ctx context.Context, r *round.Round) error {
	// Taken before the records are read, so that each of these jobs has its own among them.
	inError := slices.DeleteFunc(slices.Clone(r.Waiting), func(job sge.Job) bool { return !job.IsInError() })
	if !r.Site.Auto.BlackHoles {
		return errors.Join(r.TellOnce(limitTopic, ""), settleErrors(ctx, r, inError, nil))
	}
	runs, err := recentRuns(r)
	if err != nil {
		return err
	}
	return errors.Join(leaveToChecks(ctx, r), drainBlackHoles(ctx, r, runs), settleErrors(ctx, r, inError, runs))
}

const limitTopic = "black holes"

func drainBlackHoles(ctx context.Context, r *round.Round, runs []run) error {
	nodes, kinds, room := map[string]round.Node{}, map[string]string{}, r.Site.Auto.Limit(len(r.Nodes))
	for _, node := range r.Nodes {
		nodes[node.Name], kinds[node.Name] = node, fmt.Sprint(node.Groups, node.Image, node.Cores)
		if node.Holds.Has(holds.BlackHole) {
			room--
		}
	}
	runs = slices.DeleteFunc(slices.Clone(runs), func(found run) bool { return nodes[found.node].Node == nil })
	if len(streaksOf(runs)) == 0 {
		return r.TellOnce(limitTopic, "")
	}
	records, err := health.ReadRecords(r.Site)
	if err != nil {
		return err
	}
	// What a node did before it was last judged, fixed or put back is not held against it again.
	freshFrom := map[string]time.Time{}
	for name, node := range nodes {
		freshFrom[name] = records.Of(node.Node, r.Now).Last(health.BlackHole, health.Resumed, health.Repaired, health.Fixed)
	}
	runs = slices.DeleteFunc(runs, func(found run) bool {
		return found.failed && !nodes[found.node].Holds.Has(holds.BlackHole) && !found.started.After(freshFrom[found.node])
	})
	var beyondLimit []string
	verdicts := findBlackHoles(runs, kinds, func(name string) bool {
		return nodes[name].Holds.Has(holds.BlackHole) || nodes[name].Holds.Has(holds.Admin)
	})
	for _, found := range verdicts {
		switch node := nodes[found.node]; {
		case hasFault(node): // which keeps it out, and lets it back in
			tellOwners(r, found)
			err = errors.Join(err, r.Record([]*racks.Node{node.Node}, health.BlackHole, found.String()+"; its health checks have found why"), r.Save())
		case room < 1:
			beyondLimit = append(beyondLimit, found.node)
		default:
			room--
			err = errors.Join(err, takeOut(ctx, r, node.Node, found))
		}
	}
	if len(verdicts) > 0 {
		err = errors.Join(err, r.Refresh(ctx))
	}
	if len(beyondLimit) == 0 {
		return errors.Join(err, r.TellOnce(limitTopic, ""))
	}
	return errors.Join(err, r.TellOnce(limitTopic, fmt.Sprintf("Jobs fail at once on %s, which muster has not drained.\n"+
		"As many nodes are out as black holes as auto.limit_percent allows. Look for a cause that they share.", nodeset.Fold(beyondLimit))))
}

func hasFault(node round.Node) bool {
	return node.State.Sensor != nil && len(node.State.Sensor.EachFault()) > 0
}

func (v verdict) String() string {
	last := slices.MaxFunc(v.streak, run.compare)
	return fmt.Sprintf("%d jobs in a row failed at once (the last, %s: %s), while %d like them got further on %s",
		len(v.streak), last.number(), last.how, v.successes, units.Count(v.peers, "other node"))
}

func takeOut(ctx context.Context, r *round.Round, node *racks.Node, found verdict) error {
	reason := found.String()
	if !r.DryRun {
		if err := drain.Drain(ctx, r.Site, []*racks.Node{node}, holds.BlackHole, "black hole: "+reason); err != nil {
			return err
		}
	}
	tellOwners(r, found)
	return errors.Join(
		r.Record([]*racks.Node{node}, health.BlackHole, reason),
		r.Tell(fmt.Sprintf("%s is drained as a black hole.\n%s.\nOnce it is fixed, run `muster resume %[1]s`, if `muster status` still shows it as drained.", node.Name, reason)))
}

func tellOwners(r *round.Round, found verdict) {
	tasks, owners := map[int][]int{}, map[int]string{}
	for _, failure := range found.streak {
		tasks[failure.id], owners[failure.id] = append(tasks[failure.id], failure.task), failure.owner
	}
	lists := map[string]string{}
	for _, id := range racks.SortedKeys(tasks) {
		lists[owners[id]] += fmt.Sprint("\n    ", id)
		if slices.Sort(tasks[id]); tasks[id][0] > 0 {
			lists[owners[id]] += ", tasks " + string(units.FoldTasks(slices.Compact(tasks[id])))
		}
	}
	for owner, list := range lists {
		r.TellUser(owner, fmt.Sprintf("Jobs of yours failed on %s, which seems to be faulty.\n"+
			"It takes no more jobs. Those that are still in the queue run again elsewhere; submit the others again:%s", found.node, list))
	}
}
