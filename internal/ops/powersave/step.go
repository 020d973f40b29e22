// Package powersave switches idle nodes off, and on again when waiting jobs need them. plan decides, and this package acts.
//
// A node is ours to wake only while it has our mark: `power off` and an outage replace that, and `power on` removes it.
// We hold a node only until qmaster has missed its execd, so a sleeping node that is drained was drained by someone else.
package powersave

import (
	"context"
	"errors"
	"slices"
	"time"

	"muster/internal/ops/auto/round"
	"muster/internal/ops/drain"
	"muster/internal/ops/powersave/plan"
	"muster/internal/state/poweroff"
	"muster/racks"
	"muster/services/power"
	sge "muster/sge-port"
)

const (
	holder = "power-save"
	// The kinds of event.
	slept = "power-save"
	woken = "power-wake"
	// mostAtOnce bounds the nodes that a round shuts down or cycles.
	mostAtOnce = 64
)

// step is one round's work.
type step struct {
	*round.Round
	*record
	settings racks.PowerSaving
	switcher power.Switch
	cell     sge.Cell
	saves    map[string]bool
}

// Step is power saving's part of `muster auto run`.
func Step(ctx context.Context, r *round.Round) error {
	kept, err := read(r.Site)
	if err != nil {
		return err
	}
	set, err := r.Site.SavingNodes()
	if err != nil {
		return err
	}
	s := &step{Round: r, record: kept, settings: r.Site.Power.Saving, switcher: power.Switch{Site: r.Site}, cell: sge.CellOf(r.Site), saves: map[string]bool{}}
	for _, node := range set {
		s.saves[node.Name] = s.switcher.Reaches(node)
	}
	inUse := len(set) > 0 || len(kept.Nodes) > 0 || kept.Packing || kept.Listed != nil
	if !inUse && !slices.ContainsFunc(r.Nodes, func(n round.Node) bool { return ourMark(n) || n.Holds.Has(holder) }) {
		return nil
	}
	s.observe()
	if r.DryRun {
		return s.switchNodes(ctx)
	}
	err = s.follow(ctx)
	if err == nil {
		err = s.switchNodes(ctx)
	}
	return errors.Join(err, s.tellScheduler(ctx), s.save())
}

func ourMark(n round.Node) bool { return n.State.Off != nil && n.State.Off.Saving != "" }

// heldByOthers counts a queue that was disabled with qmod.
func heldByOthers(n round.Node) bool {
	return n.State.Queue.Disabled && (len(n.Holds) == 0 || len(n.Holds.Without(holder)) > 0)
}

func (s *step) save() error { return s.Site.State.PowerSaving().Write(s.record) }

// enter starts a phase. What is known of the node's faults and sensors stays.
func (s *step) enter(node *racks.Node, next phase) *entry {
	e := s.record.Nodes[node.Name]
	if e == nil {
		e = &entry{MAC: node.MAC.String()}
		s.record.Nodes[node.Name] = e
	}
	e.Phase, e.Since, e.Ordered = next, s.Now, false
	return e
}

// in gives the nodes that are in a phase.
func (s *step) in(wanted phase) (nodes []round.Node) {
	for _, n := range s.Round.Nodes {
		if e := s.record.Nodes[n.Name]; e != nil && e.Phase == wanted {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// observe brings the record up to date with what jobs and people have done since the last round, and counts the time saved.
func (s *step) observe() {
	sleepers, cores := 0, 0
	for _, n := range s.Round.Nodes {
		e := s.record.Nodes[n.Name]
		switch isOn := e == nil || e.Phase == on; {
		case n.State.Off != nil && !ourMark(n):
			delete(s.record.Nodes, n.Name)
		case isOn && ourMark(n): // the record was lost
			s.enter(n.Node, n.State.Off.Saving)
		case isOn && (!s.saves[n.Name] || e != nil && e.Fault == "" && !isIdle(n)):
			delete(s.record.Nodes, n.Name)
		case e == nil && isIdle(n), e != nil && isOn && !isIdle(n):
			s.enter(n.Node, on)
		case isOn:
		case e.Phase == asleep && !ourMark(n), e.Phase == failed && !n.Holds.Has(holder): // someone has started or resumed it
			delete(s.record.Nodes, n.Name)
		case e.Phase == asleep:
			sleepers, cores = sleepers+1, cores+n.Slots()
		}
	}
	s.addSleep(s.Checked, s.Now, sleepers, cores)
	s.Checked = s.Now
}

func isIdle(n round.Node) bool { return n.State.Queue.InService && n.State.Queue.Jobs == 0 }

// follow takes on the nodes that earlier rounds have switched.
func (s *step) follow(ctx context.Context) error {
	if err := errors.Join(s.followHalts(ctx), s.followBoots(ctx)); err != nil {
		return err
	}
	return s.release(ctx)
}

// release lifts the holds that have served their purpose.
func (s *step) release(ctx context.Context) error {
	var free []*racks.Node
	for _, n := range s.Round.Nodes {
		e := s.record.Nodes[n.Name]
		if wanted := e != nil && (e.Phase == halting || e.Phase == failed || e.Phase == asleep && !n.State.Queue.Lost); n.Holds.Has(holder) && !wanted {
			free = append(free, n.Node)
		}
	}
	if free == nil {
		return nil
	}
	if err := drain.Resume(ctx, s.Site, free, holder); err != nil {
		return err
	}
	return s.Refresh(ctx)
}

func (s *step) switchNodes(ctx context.Context) error {
	cluster, err := s.cluster(ctx)
	if err != nil {
		return err
	}
	decision := plan.Decide(cluster)
	s.Stalls = decision.Stalls
	for _, name := range decision.Needed {
		if e := s.record.Nodes[name]; e != nil {
			e.Since = s.Now
		}
	}
	return errors.Join(s.wake(ctx, decision.Wake), s.cycleFailed(ctx), s.sleep(ctx, decision.Sleep))
}

// tellScheduler lists the sleeping nodes for `muster why`, and has the scheduler keep idle nodes idle.
func (s *step) tellScheduler(ctx context.Context) error {
	closed, _, err := s.windows()
	if err != nil {
		return err
	}
	var names []string
	for _, n := range s.Round.Nodes {
		if state, counts := s.stateOf(n); counts && state >= plan.Starting && !closed[n.Name] {
			names = append(names, n.Name)
		}
	}
	if !slices.Equal(names, s.Listed) {
		if err := s.cell.SetAsleep(ctx, names); err != nil {
			return err
		}
		s.Listed = names
	}
	if pack := s.settings.Pack && len(s.saves) > 0; pack != s.Packing {
		changed, err := s.cell.SetPacking(ctx, pack)
		if err != nil {
			return err
		} else if changed && pack {
			s.Say("the scheduler now fills busy nodes first")
		} else if changed {
			s.Say("the scheduler spreads jobs over the nodes again")
		}
		s.Packing = pack
	}
	return nil
}

// remark replaces our marks, or with no phase removes them. It gives the nodes that still had one.
func (s *step) remark(nodes []*racks.Node, next phase, reason func(*racks.Node) string, limit time.Duration) (ours []*racks.Node, err error) {
	if len(nodes) == 0 {
		return nil, nil
	}
	err = poweroff.Edit(s.Site, func(marks poweroff.Marks) {
		for _, node := range nodes {
			if marks[node.Name].Saving == "" {
				continue
			}
			if ours = append(ours, node); next == "" {
				delete(marks, node.Name)
			} else {
				marks[node.Name] = poweroff.SavingMark(next, reason(node), time.Now(), limit)
			}
		}
	})
	return ours, err
}

func (s *step) unmark(nodes []*racks.Node) error {
	_, err := s.remark(nodes, "", nil, 0)
	return err
}

// recordEach adds an event for each text to the histories of its nodes.
func (s *step) recordEach(kind string, byText map[string][]*racks.Node) (err error) {
	for _, text := range racks.SortedKeys(byText) {
		err = errors.Join(err, s.Record(byText[text], kind, text))
	}
	return err
}

// leaveAlone notes why nodes could not be switched. The admin hears of a node once, until it has been switched again.
func (s *step) leaveAlone(nodes []*racks.Node, fault func(*racks.Node) string, kind, outcome string) (err error) {
	news := map[string][]*racks.Node{}
	for _, node := range nodes {
		e := s.record.Nodes[node.Name]
		if text := outcome + ": " + fault(node); e.Fault == "" {
			news[text] = append(news[text], node)
		}
		e.Fault, e.RetryAt = fault(node), s.Now.Add(s.settings.WakeTimeout.Duration)
	}
	for _, text := range racks.SortedKeys(news) {
		err = errors.Join(err, s.Tell("Power saving: "+racks.Fold(news[text])+": "+text+"\nmuster uses other nodes, and tries again later."))
	}
	return errors.Join(err, s.recordEach(kind, news))
}
