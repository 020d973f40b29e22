package powersave

import (
	"context"
	"errors"
	"slices"
	"time"

	"muster/internal/nodestate"
	"muster/internal/ops/boot"
	"muster/internal/ops/drain"
	"muster/internal/state/poweroff"
	"muster/racks"
	"muster/services/power"
	"muster/sge-port/units"
)

// haltMarkLimit leaves a few rounds to cut the power of a node that hangs as it shuts down.
const haltMarkLimit = boot.HaltLimit + 3*time.Minute

func (s *step) whyAsleep(*racks.Node) string {
	return "idle for " + units.Span(s.settings.Idle.Duration)
}

// sleep tells nodes to shut down. It takes only those whose switches answer, since it could not wake the others.
func (s *step) sleep(ctx context.Context, names []string) error {
	names = names[:min(len(names), mostAtOnce)]
	var nodes, mute []*racks.Node
	for _, n := range s.in(on) {
		if slices.Contains(names, n.Name) {
			nodes = append(nodes, n.Node)
		}
	}
	if s.DryRun || nodes == nil {
		return s.Record(nodes, slept, "switched off: "+s.whyAsleep(nil))
	}
	readings := s.switcher.Status(ctx, nodes)
	nodes = slices.DeleteFunc(nodes, func(node *racks.Node) bool {
		if readings[node.Name].State != power.On {
			mute = append(mute, node)
		}
		return readings[node.Name].State != power.On
	})
	err := s.leaveAlone(mute, func(node *racks.Node) string {
		if err := readings[node.Name].Err; err != nil {
			return err.Error()
		}
		return "it runs, but its switch says that it is off; check its bmc and outlet in " + racks.NodesFile
	}, slept, "left on")
	if len(nodes) == 0 {
		return err
	}
	nodes, holdErr := s.holdIdle(ctx, nodes)
	if holdErr == nil && len(nodes) > 0 {
		holdErr = s.halt(ctx, nodes)
	}
	return errors.Join(err, holdErr, s.release(ctx), s.Refresh(ctx))
}

// holdIdle drains the nodes, and gives those that have not been given a job or another hold just before.
func (s *step) holdIdle(ctx context.Context, nodes []*racks.Node) (idle []*racks.Node, err error) {
	if err := drain.Drain(ctx, s.Site, nodes, holder, "shutting down to save power"); err != nil {
		return nil, err
	}
	if err := s.Refresh(ctx); err != nil {
		return nil, err
	}
	for _, n := range s.Round.Nodes {
		if slices.Contains(nodes, n.Node) && n.State.Queue.Jobs == 0 && n.Holds.Has(holder) && !heldByOthers(n) && n.State.Off == nil {
			idle = append(idle, n.Node)
		}
	}
	return idle, nil
}

func (s *step) halt(ctx context.Context, nodes []*racks.Node) error {
	reported, err := s.cell.Reported(ctx)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		s.enter(node, halting).Reported = reported[node.Name]
	}
	if err := s.save(); err != nil {
		return err
	}
	if err := poweroff.Edit(s.Site, func(marks poweroff.Marks) {
		for _, node := range nodes {
			marks[node.Name] = poweroff.SavingMark(halting, s.whyAsleep(node), time.Now(), haltMarkLimit)
		}
	}); err != nil {
		return err
	}
	ordered, deaf := boot.OrderHalt(ctx, s.switcher, nodes)
	for _, node := range ordered {
		e := s.record.Nodes[node.Name]
		e.Ordered, e.Since, e.Fault = true, time.Now(), ""
	}
	for _, node := range deaf {
		s.enter(node, on)
	}
	s.add(s.Now, Day{SwitchedOff: len(ordered)})
	return errors.Join(s.save(), s.Record(ordered, slept, "switched off: "+s.whyAsleep(nil)), s.unmark(deaf),
		s.leaveAlone(deaf, func(*racks.Node) string { return "root could not run shutdown on it by ssh" }, slept, "left on"))
}

// followHalts cuts the power of the nodes that have shut down, or have had their time to.
func (s *step) followHalts(ctx context.Context) error {
	var watched, cut, abandoned []*racks.Node
	for _, n := range s.in(halting) {
		if ourMark(n) && n.State.Queue.Jobs == 0 {
			watched = append(watched, n.Node)
		}
	}
	up := nodestate.StillUp(ctx, s.switcher, watched)
	for _, n := range s.in(halting) {
		e, isWatched := s.record.Nodes[n.Name], slices.Contains(watched, n.Node)
		switch late := s.Now.Sub(e.Since) >= boot.HaltLimit; {
		case isWatched && (!slices.Contains(up, n.Node) || late && e.Ordered && n.Holds.Has(holder)):
			cut = append(cut, n.Node)
		case late: // someone has started or resumed it, or a round was killed before the order
			abandoned = append(abandoned, n.Node)
		}
	}
	if err := s.unmark(abandoned); err != nil {
		return err
	}
	for _, node := range abandoned {
		delete(s.record.Nodes, node.Name)
	}
	readings := s.switcher.Off(ctx, cut)
	cut = slices.DeleteFunc(cut, func(node *racks.Node) bool { return readings[node.Name].Err != nil && slices.Contains(up, node) })
	off, err := s.remark(cut, asleep, s.whyAsleep, 0)
	for _, node := range off {
		s.enter(node, asleep)
	}
	return err
}
