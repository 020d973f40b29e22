// Package repair is the automatic step that power-cycles a hung node, tests it and returns it to service.
package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"muster/internal/nodestate"
	"muster/internal/ops/auto/round"
	"muster/internal/state/holds"
	"muster/internal/state/machines"
	"muster/internal/state/windows"
	"muster/racks"
	"muster/services/power"
)

// phase is where a node is in its repair.
type phase string

const (
	unwatched phase = ""        // it has not been seen to work since it was added, off or drained
	working   phase = "working" // or silent, and not yet for long enough
	booting   phase = "booting" // after muster's power cycle
	waiting   phase = "waiting" // muster cannot or must not switch it, and tests it if it comes back
	out       phase = "out"     // until the admin resumes it
)

// entry is what is remembered of a node.
type entry struct {
	MAC   string `json:"mac"`
	Phase phase  `json:"phase,omitempty"`
	// Since is when it fell silent, or began to boot or to be heard again.
	Since  time.Time   `json:"since,omitzero"`
	Cycles []time.Time `json:"cycles,omitempty"` // of the last week
}

const week = 7 * 24 * time.Hour

type step struct {
	*round.Round
	entries map[string]*entry
}

// Step is a round.Step.
func Step(ctx context.Context, r *round.Round) error {
	if !r.Site.Auto.Repair {
		if r.DryRun {
			return nil
		}
		return errors.Join(r.TellOnce(sharedTopic, ""), r.Site.State.Repairs().Remove())
	}
	s, err := load(r)
	if err != nil {
		return err
	}
	inWindow, err := windows.NodesIn(r.Site, r.Now)
	if err != nil {
		return err
	}
	var silent, begun []round.Node
	for _, node := range r.Nodes {
		e := s.entries[node.Name]
		e.follow(node, inWindow[node.Name] != nil)
		switch {
		case e.Phase == working && node.State.Queue.Lost:
			silent = append(silent, node)
		case e.Phase == working:
			e.Since = time.Time{}
		case (e.Phase == booting || e.Phase == waiting) && !isLeftAlone(node) && inWindow[node.Name] == nil:
			begun = append(begun, node)
		}
	}
	err = errors.Join(s.goOn(ctx, begun), s.begin(ctx, s.hung(ctx, silent)))
	if len(begun)+len(silent) > 0 {
		err = errors.Join(err, r.Refresh(ctx))
	}
	return errors.Join(err, s.save())
}

func load(r *round.Round) (step, error) {
	stored := map[string]entry{}
	if _, err := r.Site.State.Repairs().Read(&stored); err != nil {
		return step{}, err
	}
	tracker, err := machines.Read(r.Site)
	if err != nil {
		return step{}, err
	}
	stored = machines.Rekey(tracker, stored, func(e entry) string { return e.MAC }, func(first, _ entry) entry { return first })
	// A node may have worked while no round looked, and none is heard just after qmaster starts.
	hasGap := r.Last.Skipped != "" || r.Now.Sub(r.Last.Time).Abs() > 5*time.Minute
	s := step{r, map[string]*entry{}}
	for _, node := range r.Site.Nodes {
		e := stored[node.Name]
		e.MAC, e.Cycles = node.MAC.String(), slices.DeleteFunc(e.Cycles, func(cycled time.Time) bool { return r.Now.Sub(cycled) > week })
		if hasGap && !e.Since.IsZero() {
			e.Since = r.Now
		}
		s.entries[node.Name] = &e
	}
	return s, nil
}

func (s step) save() error {
	if s.DryRun {
		return nil
	}
	return s.Site.State.Repairs().Write(s.entries)
}

// isLeftAlone says that the node is someone else's concern: it is off on purpose, or drained for another reason.
func isLeftAlone(node round.Node) bool {
	return node.State.Off != nil || len(node.Holds.Without(holds.Repair)) > 0 || node.State.Queue.Disabled && len(node.Holds) == 0
}

// follow takes in what others have done to the node.
func (e *entry) follow(node round.Node, inWindow bool) {
	switch held := node.Holds.Has(holds.Repair); {
	case held && (e.Phase == unwatched || e.Phase == working): // a kill came between the hold and the entry
		e.Phase, e.Since = waiting, time.Time{}
	case held:
	case e.Phase != unwatched && e.Phase != working: // the admin has resumed it
		*e = entry{MAC: e.MAC}
	case inWindow || isLeftAlone(node):
		e.Phase, e.Since = unwatched, time.Time{}
	case node.State.Sensor != nil && !node.State.Queue.Lost:
		e.Phase = working
	}
}

// hung keeps the nodes whose sshd is as silent as their execd.
func (s step) hung(ctx context.Context, silent []round.Node) (hung []round.Node) {
	if len(silent) == 0 {
		return nil
	}
	for i, state := range nodestate.Collect(ctx, s.Site, round.Plain(silent), nodestate.AskPorts|nodestate.AskSettings).Nodes {
		e := s.entries[state.Name]
		if state.Greets() {
			e.Since = time.Time{}
			continue
		} else if e.Since.IsZero() {
			e.Since = s.Now
		}
		hung = append(hung, silent[i])
	}
	return hung
}

const sharedTopic = "repair"

// begin takes on the nodes that have been silent for long enough, unless so many are silent that the fault is not theirs.
func (s step) begin(ctx context.Context, hung []round.Node) error {
	alone, together := s.splitBySharedCause(hung)
	notice := ""
	if slices.ContainsFunc(together, s.isDue) {
		notice = fmt.Sprintf("%s fell silent together, so muster does not repair them.\n"+
			"A whole rack, or more nodes than auto.limit_percent allows, points to a switch, a circuit or the head.", racks.Fold(round.Plain(together)))
	}
	err := s.TellOnce(sharedTopic, notice)
	alone = slices.DeleteFunc(alone, func(node round.Node) bool { return !s.isDue(node) })
	readings := power.Switch{Site: s.Site}.Status(ctx, round.Plain(alone))
	for _, node := range alone {
		silence := "silent for " + s.Now.Sub(s.entries[node.Name].Since).Round(time.Second).String()
		switch reading := readings[node.Name]; reading.State {
		case power.On:
			err = errors.Join(err, s.tryAgain(ctx, node, silence))
		case power.Off: // someone may have their hands in it
			err = errors.Join(err, s.wait(ctx, node, "its power is off, and muster did not switch it"))
		default:
			err = errors.Join(err, s.wait(ctx, node, fmt.Sprintf("%s, and its power cannot be read: %v", silence, reading.Err)))
		}
	}
	return err
}

func (s step) isDue(node round.Node) bool {
	return s.Now.Sub(s.entries[node.Name].Since) >= s.Site.Auto.RepairAfter.Duration
}

// splitBySharedCause counts the nodes that are booting after a repair as silent, so that it also bounds how many are under repair.
func (s step) splitBySharedCause(hung []round.Node) (alone, together []round.Node) {
	silent, heardInRack, hungInRack := len(hung), map[int]int{}, map[int]int{}
	for _, node := range s.Nodes {
		if !node.State.Queue.Lost {
			heardInRack[node.Rack]++
		} else if s.entries[node.Name].Phase == booting {
			silent++
		}
	}
	for _, node := range hung {
		hungInRack[node.Rack]++
	}
	for _, node := range hung {
		if silent > s.Site.Auto.Limit(len(s.Nodes)) || hungInRack[node.Rack] > 1 && heardInRack[node.Rack] == 0 {
			together = append(together, node)
		} else {
			alone = append(alone, node)
		}
	}
	return alone, together
}
