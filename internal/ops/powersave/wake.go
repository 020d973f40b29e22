package powersave

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"muster/internal/ops/boot"
	"muster/internal/ops/drain"
	"muster/internal/ops/powersave/plan"
	"muster/racks"
	"muster/services/health"
	"muster/services/power"
	"muster/sge-port/units"
)

const (
	// waveTime is how long a round goes on starting waves. The next round decides again about the rest.
	waveTime = 30 * time.Second
	// failuresInARow is how many nodes must fail, with none coming up, before the fault is taken to be the head's or the network's.
	failuresInARow = 3
	// markSlack keeps the mark of a starting node until the round that finds it late.
	markSlack = 3 * time.Minute
)

func (s *step) bootsFail() bool {
	count := 0
	for _, e := range s.record.Nodes {
		if e.Phase == failed && e.Since.After(s.LastBoot) {
			count++
		}
	}
	return count >= failuresInARow
}

// mayStart keeps the waves of two rounds apart. While boots fail, it lets one node try at a time.
func (s *step) mayStart(nodes []*racks.Node) []*racks.Node {
	gap := s.Site.Power.Stagger.Duration
	if s.bootsFail() {
		gap, nodes = s.settings.WakeTimeout.Duration, nodes[:min(len(nodes), 1)]
	}
	if time.Since(s.LastWave).Abs() < gap {
		return nil
	}
	return nodes
}

func (s *step) wake(ctx context.Context, wanted []plan.Wake) error {
	reasons := map[string]string{}
	for _, w := range wanted {
		reasons[w.Node] = w.Reason
	}
	var nodes []*racks.Node
	for _, n := range s.in(asleep) {
		if reasons[n.Name] != "" {
			nodes = append(nodes, n.Node)
		}
	}
	begun, stagger := time.Now(), s.Site.Power.Stagger.Duration
	for i, wave := range power.Waves(s.mayStart(nodes), s.Site.Power.Batch) {
		if i > 0 && !s.DryRun {
			if time.Since(begun)+stagger > waveTime || ctx.Err() != nil {
				break
			}
			time.Sleep(stagger)
		}
		if err := s.startWave(ctx, wave, func(node *racks.Node) string { return reasons[node.Name] }); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) startWave(ctx context.Context, wave []*racks.Node, reason func(*racks.Node) string) (err error) {
	var readings map[string]power.Reading
	if !s.DryRun {
		for _, node := range wave {
			s.enter(node, starting)
		}
		if err := s.save(); err != nil {
			return err
		}
		if wave, err = s.remark(wave, starting, reason, s.settings.WakeTimeout.Duration+markSlack); err != nil {
			return err
		}
		readings = s.switcher.OnAtOnce(ctx, wave)
		s.LastWave = time.Now()
	}
	started, stuck := map[string][]*racks.Node{}, []*racks.Node{}
	for _, node := range wave {
		if readings[node.Name].Err != nil {
			stuck = append(stuck, node)
			s.enter(node, asleep)
			continue
		}
		e, text := s.record.Nodes[node.Name], "started "+reason(node)
		e.Ordered, e.Since, e.Fault, started[text] = true, time.Now(), "", append(started[text], node)
		s.add(s.Now, Day{SwitchedOn: 1})
	}
	fault := func(node *racks.Node) string { return readings[node.Name].Err.Error() }
	_, err = s.remark(stuck, asleep, func(node *racks.Node) string { return "it could not be started: " + fault(node) }, 0)
	return errors.Join(err, s.recordEach(woken, started), s.leaveAlone(stuck, fault, woken, "could not be started"))
}

// followBoots ends the watch on nodes that have come up, and leaves out those that have not in time.
func (s *step) followBoots(ctx context.Context) error {
	var up, back, late, unordered []*racks.Node
	for _, n := range s.in(starting) {
		e, queue := s.record.Nodes[n.Name], n.State.Queue
		overdue := s.Now.Sub(e.Since) >= s.settings.WakeTimeout.Duration
		switch {
		// A node is in alarm until its health sensor has reported.
		case !queue.Lost && (queue.InService || n.State.Sensor != nil || overdue):
			up = append(up, n.Node)
		case !e.Ordered && ourMark(n):
			unordered = append(unordered, n.Node)
		case overdue:
			late = append(late, n.Node)
		}
	}
	for _, n := range s.in(failed) {
		if !n.State.Queue.Lost {
			back = append(back, n.Node)
		}
	}
	if err := s.unmark(slices.Concat(up, late)); err != nil {
		return err
	}
	for _, node := range slices.Concat(up, back) {
		delete(s.record.Nodes, node.Name)
		s.LastBoot = s.Now
	}
	// A round was killed about the time of the order. If that did go out, the node's first sign of life removes the mark.
	_, err := s.remark(unordered, asleep, s.whyAsleep, 0)
	for _, node := range unordered {
		s.enter(node, asleep)
	}
	err = errors.Join(err, s.Record(back, woken, "it has come up after all, and takes jobs again"), s.leaveOut(ctx, late))
	if up != nil || late != nil { // their marks and holds have changed
		err = errors.Join(err, s.Refresh(ctx))
	}
	warning := ""
	if s.bootsFail() {
		warning = "Power saving: no node that was started has come up, so the fault may be in the head or the network; run `muster doctor`.\n" +
			"Until one does, no node is switched off, and one at a time is started."
	}
	return errors.Join(err, s.TellOnce("power-saving", warning))
}

func (s *step) leaveOut(ctx context.Context, nodes []*racks.Node) error {
	if nodes == nil {
		return nil
	}
	reached, _ := boot.LastReached(ctx, s.Site, nodes) // without dnsmasq's log it only says less
	byText := map[string][]*racks.Node{}
	for i, node := range nodes {
		text := "did not come up within " + units.Span(s.settings.WakeTimeout.Duration) + " of being started"
		if i < len(reached) {
			text += fmt.Sprintf(": it reached %s", max(reached[i].Stage, boot.Powered))
		}
		byText[text] = append(byText[text], node)
	}
	for _, text := range racks.SortedKeys(byText) {
		if err := drain.Drain(ctx, s.Site, byText[text], holder, text); err != nil {
			return err
		}
		for _, node := range byText[text] {
			e := s.record.Nodes[node.Name]
			e.Phase, e.RetryAt = failed, s.Now.Add(s.settings.WakeTimeout.Duration)
		}
		set := racks.Fold(byText[text])
		if err := errors.Join(s.save(), s.Record(byText[text], health.Down, text), s.Tell(fmt.Sprintf(
			"Power saving: %s %s.\nOther nodes are started instead. `muster doctor '%s'` says more. A node returns to service by itself once it is up.", set, text, set))); err != nil {
			return err
		}
	}
	return nil
}

// cycleFailed gives a node that did not come up power.retries more boots, at growing intervals.
// Those made while no node comes up are not counted, since they show nothing about the node.
func (s *step) cycleFailed(ctx context.Context) error {
	closed, _, err := s.windows()
	var due []*racks.Node
	for _, n := range s.in(failed) {
		if e := s.record.Nodes[n.Name]; e.Cycles < s.Site.Power.Retries && !s.Now.Before(e.RetryAt) &&
			n.State.Queue.Lost && n.State.Queue.Jobs == 0 && !heldByOthers(n) && !closed[n.Name] {
			due = append(due, n.Node)
		}
	}
	slices.SortStableFunc(due, func(a, b *racks.Node) int {
		return s.record.Nodes[a.Name].RetryAt.Compare(s.record.Nodes[b.Name].RetryAt)
	})
	if due = s.mayStart(due[:min(len(due), mostAtOnce)]); err != nil || len(due) == 0 {
		return err
	}
	const text = "power-cycled, since it had not come up"
	if s.DryRun {
		return s.Record(due, woken, text)
	}
	counts := !s.bootsFail()
	for _, node := range due {
		e := s.record.Nodes[node.Name]
		if counts {
			e.Cycles++
		}
		e.RetryAt = s.Now.Add(s.settings.WakeTimeout.Duration * time.Duration(1+3*e.Cycles))
	}
	if err := s.save(); err != nil {
		return err
	}
	outcomes := map[string][]*racks.Node{}
	for i, result := range boot.Cycle(ctx, due, boot.Options{Switch: s.switcher}) {
		outcome := text
		if result.Err != nil {
			outcome = "could not be power-cycled: " + result.Err.Error()
		}
		outcomes[outcome] = append(outcomes[outcome], due[i])
	}
	s.LastWave = time.Now()
	return s.recordEach(woken, outcomes)
}
