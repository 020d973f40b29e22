package burnin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"muster/internal/ops/burnin/newnodes"
	"muster/internal/ops/drain"
	"muster/internal/state/holds"
	"muster/internal/state/machines"
	"muster/racks"
	"muster/services/health"
	sge "muster/sge-port"
)

// The reasons of the hold while a node is in a run. Any other means that someone has overruled the run.
const (
	testingReason = "burn-in is running"
	partnerReason = "the other end of a burn-in's network test, for a few minutes"
)

// resumed is why a node stops when the admin overrules its hold.
const resumed = "it was resumed"

// restarts says that the holder will switch the node off or reboot it, which is no fault of its hardware.
func restarts(hold holds.Hold) bool {
	return slices.Contains([]string{"power", "outage", "upgrade"}, hold.Holder)
}

// pass is one call of advance.
type pass struct {
	*progress
	site    *racks.Site
	cell    sge.Cell
	tracker *machines.Tracker
	now     time.Time

	scheduler sge.State
	holds     map[string]holds.List
}

// advance gives the runs that it has ended. The caller has the lock, and saves the progress.
func advance(ctx context.Context, site *racks.Site, progress *progress) (ended []*run, err error) {
	if len(progress.Runs) == 0 && progress.Queue == "" {
		return nil, nil
	}
	p := &pass{progress: progress, site: site, cell: sge.CellOf(site), now: time.Now().Truncate(time.Second)}
	if p.tracker, err = machines.Read(site); err != nil {
		return nil, err
	} else if err := p.look(ctx); err != nil {
		return nil, err
	}
	var faults []error
	for _, r := range p.Runs {
		faults = append(faults, p.advanceRun(ctx, r))
	}
	// Jobs are recorded before they are submitted, and deleted before their nodes are released.
	if err := p.save(); err != nil {
		return nil, err
	} else if err := errors.Join(p.deleteStrayJobs(ctx), p.setQueue(ctx)); err != nil {
		return nil, errors.Join(append(faults, err)...)
	}
	faults = append(faults, p.submit(ctx))
	p.Runs = slices.DeleteFunc(p.Runs, func(r *run) bool {
		if !r.Judged {
			faults = append(faults, p.releaseStopped(ctx, r))
			return false
		}
		err := p.finish(ctx, r)
		if faults = append(faults, err); err == nil {
			ended = append(ended, r)
		}
		return err == nil
	})
	return ended, errors.Join(faults...)
}

func (p *pass) save() error { return p.site.State.BurnIn().Write(p.progress) }

func (p *pass) look(ctx context.Context) (err error) {
	if p.scheduler, err = p.cell.State(ctx); err == nil {
		p.holds, err = holds.Read(p.site)
	}
	return err
}

func (p *pass) node(m *member) *racks.Node { return p.tracker.Named(m.Name) }

// reason is that of the node's burn-in hold, unless qmod has overruled it.
func (p *pass) reason(name string) string {
	if host, listed := p.scheduler.Hosts[name]; listed && !host.Flags.Disabled() {
		return ""
	}
	held := p.holds[name]
	if i := slices.IndexFunc(held, func(hold holds.Hold) bool { return hold.Holder == holds.BurnIn }); i >= 0 {
		return held[i].Reason
	}
	return ""
}

func (m *member) holdReason() string {
	if m.Partner {
		return partnerReason
	}
	return testingReason
}

func (r *run) active() []*member {
	return slices.DeleteFunc(slices.Clone(r.Members), func(m *member) bool { return m.Stopped != "" })
}

func (p *pass) advanceRun(ctx context.Context, r *run) error {
	if r.Judged {
		return nil
	}
	p.stopOverruled(r)
	if err := p.hold(ctx, r); err != nil {
		return err
	} else if err := errors.Join(p.prepare(ctx, r), p.collect(ctx, r)); err != nil {
		return err
	}
	for _, m := range r.active() {
		if test := r.nextTest(m); m.Facts != nil && m.Job == nil && test != "" {
			p.plan(r, m, test)
		}
	}
	if slices.ContainsFunc(r.active(), func(m *member) bool { return m.Facts == nil || m.Job != nil }) || p.borrow(r) || p.planPairs(r) {
		return nil
	}
	p.judge(r, p.site, p.now)
	return nil
}

func (p *pass) stopOverruled(r *run) {
	for _, m := range r.active() {
		node, held := p.node(m), p.holds[m.Name]
		restart := slices.IndexFunc(held, restarts)
		switch {
		case node == nil || node.MAC.String() != m.MAC || !node.RunsJobs():
			m.stop("it was renamed, replaced or taken out of the scheduler")
		case m.Drained && p.reason(m.Name) != m.holdReason():
			m.stop(resumed)
		case restart >= 0 && p.scheduler.Hosts[m.Name].Flags.Disabled():
			m.stop("it was drained: " + held[restart].Reason)
		}
	}
}

// hold drains the nodes that have just joined the run.
func (p *pass) hold(ctx context.Context, r *run) error {
	joining := slices.DeleteFunc(r.active(), func(m *member) bool { return m.Drained })
	if len(joining) == 0 {
		return nil
	}
	var nodes []*racks.Node
	for _, m := range joining {
		if before := p.reason(m.Name); before != m.holdReason() { // else a kill came after the drain
			m.Before = before
		}
		nodes = append(nodes, p.node(m))
	}
	reason, event := testingReason, "started"
	if joining[0].Partner {
		reason, event = partnerReason, "drained as "+partnerReason
	} else if r.Automatic {
		event = "started, since it is new and has come up"
	}
	if err := p.save(); err != nil {
		return err
	} else if err := drain.Drain(ctx, p.site, nodes, holds.BurnIn, reason); err != nil {
		return err
	}
	for _, m := range joining {
		m.Drained = true
	}
	// Only a look after the drain shows every job that the nodes will get.
	return errors.Join(health.Note(p.site, nodes, newnodes.Event, event), p.look(ctx))
}

// releaseStopped gives back the nodes that the others' tests need not keep out of service.
func (p *pass) releaseStopped(ctx context.Context, r *run) error {
	var nodes []*racks.Node
	for _, m := range r.Members {
		hasFailed := slices.ContainsFunc(r.Tests, func(test string) bool { return m.Outcomes[test].Verdict == Failed })
		if node := p.tracker.Find(m.Machine); node != nil && m.Stopped != "" && m.Before == "" && !hasFailed && p.reason(node.Name) == m.holdReason() {
			nodes = append(nodes, node)
		}
	}
	if len(nodes) == 0 {
		return nil
	}
	return drain.Resume(ctx, p.site, nodes, holds.BurnIn)
}

// finish leaves each node of a judged run drained or free, and writes its history.
func (p *pass) finish(ctx context.Context, r *run) error {
	byReason, lines := map[string][]*racks.Node{}, map[*racks.Node]string{}
	for _, m := range r.Members {
		node := p.tracker.Find(m.Machine)
		if node == nil {
			continue
		} else if p.reason(node.Name) == m.holdReason() {
			byReason[m.After] = append(byReason[m.After], node)
		}
		if !m.Partner {
			lines[node] = p.Results[m.MAC].String()
		}
	}
	for reason, nodes := range byReason {
		var err error
		if reason == "" {
			err = drain.Resume(ctx, p.site, nodes, holds.BurnIn)
		} else {
			err = drain.Drain(ctx, p.site, nodes, holds.BurnIn, reason)
		}
		if err != nil {
			return fmt.Errorf("ending the burn-in of %s: %w", racks.Fold(nodes), err)
		}
	}
	return health.Edit(p.site, func(records health.Records, now time.Time) {
		for node, line := range lines {
			records.Of(node, now).Add(now, newnodes.Event, line)
		}
	})
}
