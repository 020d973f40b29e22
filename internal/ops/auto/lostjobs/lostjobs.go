// Package lostjobs is the automatic step that requeues or ends the jobs of a node that has booted again or is off.
// Silence alone is never enough: a node that is cut off may still be running them.
package lostjobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"muster/internal/ops/auto/round"
	"muster/racks"
	sge "muster/sge-port"
)

// memory is what the step keeps between rounds. It only saves questions, so it need not follow a rename.
type memory struct {
	// Boots has each node's last boot id under which it was found to have all its jobs.
	Boots map[string]string `json:"boots,omitempty"`
	// Unanswered has the time at which a node's BMC or controller last failed to say whether it is on.
	Unanswered map[string]time.Time `json:"unanswered,omitempty"`
	// Held has the first node of each requeued parallel job that waits for its old script to be killed there.
	Held map[string]string `json:"held,omitempty"`
}

// Step is a round.Step.
func Step(ctx context.Context, r *round.Round) error {
	file := r.Site.State.LostJobs()
	kept := memory{map[string]string{}, map[string]time.Time{}, map[string]string{}}
	if _, err := file.Read(&kept); err != nil {
		return err
	}
	s := step{Round: r, memory: &kept, cell: sge.CellOf(r.Site)}
	err := s.releaseHeld(ctx)
	if r.Site.Auto.LostJobs {
		err = errors.Join(err, s.findLosses(ctx))
	}
	return errors.Join(err, s.save())
}

type step struct {
	*round.Round
	*memory
	cell sge.Cell
}

func (s step) save() error {
	if s.DryRun {
		return nil
	}
	return s.Site.State.LostJobs().Write(s.memory)
}

func (s step) findLosses(ctx context.Context) error {
	boots := map[string]string{}
	var suspects []round.Node
	for _, node := range s.Nodes {
		checked, known := s.Boots[node.Name]
		if known {
			boots[node.Name] = checked
		}
		switch sensor := node.State.Sensor; {
		case len(node.State.Jobs) == 0 && sensor != nil:
			boots[node.Name] = sensor.Boot
		case len(node.State.Jobs) == 0:
		case node.State.Queue.Lost, node.State.Off != nil, sensor != nil && (!known || sensor.Boot != checked):
			suspects = append(suspects, node)
		}
	}
	s.Boots = boots
	if len(suspects) == 0 {
		return s.TellOnce(waitingTopic, "")
	}
	found := s.examine(ctx, suspects)
	// The queue is read after the nodes, so that a job that ended meanwhile is not taken for one that its node lacks.
	runs, err := s.cell.Runs(ctx)
	if err != nil {
		return err
	}
	losses, undecided := s.judge(runs, found)
	for _, node := range suspects {
		if found[node.Name].isUp() && node.State.Sensor != nil && !undecided[node.Name] {
			s.Boots[node.Name] = node.State.Sensor.Boot
		}
	}
	if len(losses) > 0 {
		err = errors.Join(s.settle(ctx, losses), s.Refresh(ctx))
	}
	return errors.Join(err, s.tellOfWaiting(suspects))
}

// loss is a run that can no longer end by itself.
type loss struct {
	sge.Run
	node, cause string
	// lingers says that its script is still running, on a node other than the one that was lost.
	lingers bool
}

// judge also names the nodes that must be examined again: those with a job that is lost, or that they do not have yet.
func (s step) judge(runs []sge.Run, found map[string]finding) (losses []loss, undecided map[string]bool) {
	heard, undecided := map[string]bool{}, map[string]bool{}
	for _, node := range s.Nodes {
		heard[node.Name] = !node.State.Queue.Lost
	}
	for _, run := range runs {
		var first loss
		isCutOff := false
		for place, node := range run.Nodes {
			cause := found[node].causeOfLoss(run)
			if cause != "" && first.cause == "" {
				first = loss{run, node, cause, place > 0}
			}
			if found[node].isUp() && !found[node].has(run.Job) {
				undecided[node] = true
			}
			// Its part there may still be running, and qmaster could not have it killed.
			isCutOff = isCutOff || cause == "" && !heard[node]
		}
		if first.cause != "" && !isCutOff {
			losses = append(losses, first)
		}
	}
	return losses, undecided
}

const waitingTopic = "lost jobs"

// tellOfWaiting names the nodes on which no decision can be made, because their power is not known.
func (s step) tellOfWaiting(suspects []round.Node) error {
	var nodes []*racks.Node
	for _, node := range suspects {
		if _, unknown := s.Unanswered[node.Name]; unknown {
			nodes = append(nodes, node.Node)
		}
	}
	if len(nodes) == 0 {
		return s.TellOnce(waitingTopic, "")
	}
	return s.TellOnce(waitingTopic, fmt.Sprintf("Jobs may be lost on %s.\nNeither the nodes nor their BMCs or controllers answer, so the jobs stay until the nodes boot. "+
		"If you know a node to be off, `qmod -rq '*@NODE'` requeues its rerunnable jobs, and `qdel -f` ends the others.", racks.Fold(nodes)))
}

// releaseHeld lets a parallel job start again once its old script has gone.
func (s step) releaseHeld(ctx context.Context) error {
	if len(s.Held) == 0 || s.DryRun {
		return nil
	}
	first := map[string]bool{}
	for _, node := range s.Held {
		first[node] = true
	}
	nodes := slices.DeleteFunc(slices.Clone(s.Nodes), func(node round.Node) bool { return !first[node.Name] })
	found := s.examine(ctx, nodes)
	var free []string
	for number, name := range s.Held {
		hasLeft := !slices.ContainsFunc(s.Site.Nodes, func(node *racks.Node) bool { return node.Name == name })
		if f := found[name]; hasLeft || f.isOff || f.isUp() && !f.hasNumber(number) {
			free = append(free, number)
		}
	}
	if err := s.cell.OnJobs(ctx, free, "qrls", "-h", "o"); err != nil {
		return err
	}
	for _, number := range free {
		delete(s.Held, number)
	}
	return nil
}
