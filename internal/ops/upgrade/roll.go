package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"muster/racks/nodeset"
)

// roller takes an upgrade to its end. Each round works from Progress alone, so one that was killed needs only to start again.
type roller struct {
	*Progress
	cluster
	say func(format string, args ...any)
	// poll is the time between rounds, and stallLimit how long to wait for a cluster that has no node to spare or no qmaster.
	poll, stallLimit time.Duration

	outcomes chan outcome
	stalled  time.Time
	shown    string
}

// forward says whether the node is bound for the new image.
func (r *roller) forward(node *Node) bool { return r.Phase != RollingBack && node.Failure == "" }

func (r *roller) run(ctx context.Context) error {
	r.outcomes = make(chan outcome, len(r.Nodes))
	if err := r.takeUp(ctx); err != nil {
		return err
	}
	for {
		if err := r.collect(ctx); err != nil {
			return err
		}
		r.show()
		if len(r.In(Draining, Rebooting))+len(r.due()) == 0 {
			return r.finish(ctx)
		}
		if err := r.advance(ctx); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(r.poll):
		}
	}
}

// takeUp fixes what a kill may have left between saving a step and taking it.
func (r *roller) takeUp(ctx context.Context) error {
	for _, node := range r.In(Rebooting) {
		node.State = Draining
	}
	r.recall()
	if err := r.save(r.Progress); err != nil {
		return err
	}
	if err := r.drain(ctx, r.In(Draining), r.why()); err != nil {
		return err
	}
	return r.resume(ctx, r.In(Waiting, Upgraded, Restored))
}

func (r *roller) why() string { return "upgrade to " + r.Image }

// recall stops draining the nodes that a rollback need not reboot.
func (r *roller) recall() (freed []*Node) {
	for _, node := range r.In(Draining) {
		if r.Phase == RollingBack && !node.Touched {
			node.State, freed = Waiting, append(freed, node)
		}
	}
	return freed
}

// due gives the nodes that have yet to be drained in this phase.
func (r *roller) due() []*Node {
	return r.where(func(node *Node) bool {
		if r.Phase == RollingBack {
			return node.State == Upgraded && node.Touched
		}
		return node.State == Waiting && (r.Phase == Rolling || node.Name == r.Canary)
	})
}

// advance reboots the drained nodes that have no job left, and drains as many more as the cluster can spare.
func (r *roller) advance(ctx context.Context) error {
	hosts, err := r.look(ctx)
	if err != nil {
		return r.stall(err)
	}
	// Someone has enabled these again, so a job could start between the look and the reboot.
	if enabled := r.where(func(node *Node) bool { return node.State == Draining && !hosts[node.Name].drained }); len(enabled) > 0 {
		return r.drain(ctx, enabled, r.why())
	}
	for _, forward := range []bool{false, true} {
		idle := r.where(func(node *Node) bool {
			return node.State == Draining && hosts[node.Name].jobs == 0 && r.forward(node) == forward
		})
		if err := r.restart(ctx, idle, forward); err != nil {
			return err
		}
	}
	chosen := r.choose(hosts)
	if len(chosen) == 0 && len(r.In(Draining, Rebooting)) == 0 {
		return r.stall(fmt.Errorf("no node can be spared with %d kept in service; bring nodes back, or give a lower --keep", r.Keep))
	}
	if r.stalled = (time.Time{}); len(chosen) == 0 {
		return nil
	}
	for _, node := range chosen {
		node.State = Draining
	}
	if err := r.save(r.Progress); err != nil {
		return err
	}
	return r.drain(ctx, chosen, r.why())
}

// choose takes the least busy nodes first. One that is drained already costs nothing. One that
// is silent or unhealthy may soon be back, as all are after a restart of qmaster, so those are rationed too.
func (r *roller) choose(hosts map[string]host) (chosen []*Node) {
	spareServing, spareEnabled, due := countServing(hosts)-r.Keep, -r.Keep, r.due()
	for _, host := range hosts {
		if !host.drained {
			spareEnabled++
		}
	}
	slices.SortStableFunc(due, func(a, b *Node) int { return cmp.Compare(hosts[a.Name].jobs, hosts[b.Name].jobs) })
	for _, node := range due {
		switch host := hosts[node.Name]; {
		case host.drained:
		case host.serving && spareServing > 0 && spareEnabled > 0:
			spareServing, spareEnabled = spareServing-1, spareEnabled-1
		case !host.serving && spareEnabled > 0:
			spareEnabled--
		default:
			continue
		}
		chosen = append(chosen, node)
	}
	return chosen
}

func (r *roller) restart(ctx context.Context, nodes []*Node, forward bool) error {
	if len(nodes) == 0 {
		return nil
	}
	for _, node := range nodes {
		node.State, node.Touched, node.onNewImage = Rebooting, true, forward
	}
	if err := r.save(r.Progress); err != nil {
		return err
	}
	if err := r.assign(ctx, nodes, forward); err != nil {
		return err
	}
	r.reboot(ctx, nodes, forward, r.Phase == Canary, r.outcomes)
	return nil
}

func (r *roller) stall(cause error) error {
	if r.stalled.IsZero() {
		r.stalled = time.Now()
		r.say("waiting: %v", cause)
	} else if time.Since(r.stalled) > r.stallLimit {
		return cause
	}
	return nil
}

// finish saves the end last, so all of it may happen twice.
func (r *roller) finish(ctx context.Context) error {
	if err := r.drain(ctx, r.In(Lost), "did not boot after the "+r.why()); err != nil {
		return err
	}
	var err error
	end := RolledBack
	if r.Phase == RollingBack {
		err = r.assign(ctx, r.Nodes, false)
	} else {
		end, err = Done, r.adopt(ctx)
	}
	if err != nil {
		return err
	}
	r.Phase, r.Adopting = end, false
	return r.save(r.Progress)
}

func (r *roller) show() {
	line := r.Summary()
	for _, state := range []State{Rebooting, Draining} {
		if nodes := r.In(state); len(nodes) > 0 {
			line += fmt.Sprintf("; %s %s", state, nodeset.Fold(Names(nodes)))
		}
	}
	if line != r.shown {
		r.shown = line
		r.say("%s", line)
	}
}
