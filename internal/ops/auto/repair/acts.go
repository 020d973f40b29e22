package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"muster/internal/ops/auto/round"
	"muster/internal/ops/boot"
	"muster/internal/ops/drain"
	"muster/internal/ops/testjob"
	"muster/internal/state/holds"
	"muster/racks"
	"muster/services/health"
	"muster/services/power"
	"muster/sge-port/units"
)

const (
	testQueue = "muster-repair"
	// testTime is the limit of one test job, and no other starts once the round has taken that long.
	testTime = 2 * time.Minute
)

// goOn tests the nodes that have come back, and judges those that have had their time.
func (s step) goOn(ctx context.Context, nodes []round.Node) (err error) {
	for _, node := range nodes {
		e, sensor := s.entries[node.Name], node.State.Sensor
		isHeard := sensor != nil && !node.State.Queue.Lost
		if e.Phase == waiting && !isHeard {
			e.Since = time.Time{}
			continue
		}
		e.Since = cmp.Or(e.Since, s.Now)
		// boot_timeout is for each stage of a boot, of which the firmware and the kernel are the slow ones.
		isLate := s.Now.Sub(e.Since) > 2*s.Site.Power.BootTimeout.Duration
		switch {
		case isHeard && sensor.Faults == "":
			err = errors.Join(err, s.test(ctx, node))
		case isHeard && isLate:
			err = errors.Join(err, s.giveUp(ctx, node, "it came back with a fault: "+sensor.Faults, false))
		case isLate:
			err = errors.Join(err, s.tryAgain(ctx, node, "it did not come back from a power cycle"))
		}
	}
	return err
}

func (s step) test(ctx context.Context, node round.Node) error {
	// The jobs of a node that was only cut off may leave no slot for it.
	if time.Since(s.Now) > testTime || node.State.Used >= node.State.Slots {
		return nil
	}
	e := s.entries[node.Name]
	if !s.DryRun {
		queue := testjob.Queue{Site: s.Site, Name: testQueue, Dir: s.Site.State.Auto()}
		if err := errors.Join(queue.Remove(ctx), queue.Make(ctx, node.Name)); err != nil {
			return err
		}
		failure := queue.Run(ctx, testjob.DefaultScript, testTime)
		if err := cmp.Or(ctx.Err(), queue.Remove(context.WithoutCancel(ctx))); err != nil {
			return err
		} else if failure != nil {
			return s.giveUp(ctx, node, "it came back, but "+failure.Error(), false)
		}
		if err := drain.Resume(ctx, s.Site, []*racks.Node{node.Node}, holds.Repair); err != nil {
			return err
		}
	}
	wasCycled := e.Phase == booting
	e.Phase, e.Since = working, time.Time{}
	err := errors.Join(s.save(), s.Record([]*racks.Node{node.Node}, health.Repaired, "back in service: its health checks and a test job passed"))
	if !wasCycled { // the admin has heard of it once
		return err
	}
	return errors.Join(err, s.Tell(fmt.Sprintf("%s hung, was power-cycled, and is back in service.\n%s", node.Name, evidenceHint(node))))
}

func evidenceHint(node round.Node) string {
	return fmt.Sprintf("`muster health history --evidence %s` shows its last console and log lines.", node.Name)
}

// hold moves the node into a phase, with the reason in its hold and its history, and its last lines beside the event.
func (s step) hold(ctx context.Context, node round.Node, next phase, kind, reason string) (err error) {
	reason = drain.FitReason(reason)
	event := health.Event{Kind: kind, Text: reason}
	if !s.DryRun {
		if err := drain.Drain(ctx, s.Site, []*racks.Node{node.Node}, holds.Repair, reason); err != nil {
			return err
		}
		// The repair goes on without them.
		event.Evidence, err = keepEvidence(s.Site, node.Node, time.Now())
	}
	e := s.entries[node.Name]
	if e.Phase, e.Since = next, (time.Time{}); next == booting {
		e.Since, e.Cycles = time.Now(), append(e.Cycles, s.Now)
	}
	if fault := errors.Join(s.save(), s.RecordEvent([]*racks.Node{node.Node}, event)); fault != nil {
		return fault
	} else if err != nil {
		s.Say(fmt.Sprintf("%s: its last lines were not kept: %v", node.Name, err))
	}
	return nil
}

// tryAgain power-cycles the node, unless it has had all its tries.
func (s step) tryAgain(ctx context.Context, node round.Node, why string) error {
	tries := len(s.entries[node.Name].Cycles)
	if tries >= s.Site.Auto.RepairTries {
		return s.giveUp(ctx, node, fmt.Sprintf("%s, and it has had %s this week", why, units.Count(tries, "power cycle")), true)
	}
	if err := s.hold(ctx, node, booting, health.Hung, "being power-cycled: "+why); err != nil || s.DryRun {
		return err
	}
	if failures := boot.Failures(boot.Cycle(ctx, []*racks.Node{node.Node}, boot.Options{Switch: power.Switch{Site: s.Site}})); failures != nil {
		return s.wait(ctx, node, "hung, and its power cannot be switched: "+strings.TrimPrefix(failures[0], node.Name+": "))
	}
	return nil
}

func (s step) wait(ctx context.Context, node round.Node, why string) error {
	if err := s.hold(ctx, node, waiting, health.NotRepaired, why); err != nil {
		return err
	}
	return s.Tell(fmt.Sprintf("%s is out of service: %s.\nIf it comes back, muster tests it and resumes it. %s", node.Name, why, evidenceHint(node)))
}

// giveUp switches off a node that is silent, since only then are its jobs known to be lost.
func (s step) giveUp(ctx context.Context, node round.Node, why string, isSilent bool) error {
	if err := s.hold(ctx, node, out, health.NotRepaired, why); err != nil {
		return err
	}
	advice := "Once it is fixed, run `muster resume " + node.Name + "`."
	if isSilent && !s.DryRun {
		options := boot.Options{Switch: power.Switch{Site: s.Site}, Reason: "repair gave up"}
		if failures := boot.Failures(boot.Off(ctx, []*racks.Node{node.Node}, options)); failures != nil {
			advice = "It could not be switched off (" + failures[0] + "). " + advice
		} else {
			advice = fmt.Sprintf("It has been switched off. Once it is fixed, run `muster power on %s` and `muster resume %[1]s`.", node.Name)
		}
	}
	return s.Tell(fmt.Sprintf("%s stays out of service: %s.\n%s %s", node.Name, why, advice, evidenceHint(node)))
}
