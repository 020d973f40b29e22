package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"muster/internal/nodestate"
	"muster/internal/ops/apply"
	"muster/internal/ops/boot"
	"muster/internal/ops/drain"
	"muster/internal/ops/testjob"
	"muster/internal/state/history"
	image "muster/netboot-image"
	"muster/racks"
)

const holder = "upgrade"

// live is the real cluster.
type live struct {
	Options
	site      *racks.Site // as it was when this run began
	progress  *Progress
	byName    map[string]*racks.Node
	rebooting sync.WaitGroup
}

// use forgets the nodes that have left the site or the scheduler, or whose image was set by hand, since the upgrade began.
func (l *live) use(ctx context.Context, p *Progress) error {
	l.progress, l.byName = p, index(l.site)
	p.Nodes = p.where(func(node *Node) bool { return l.byName[node.Name] != nil && l.byName[node.Name].RunsJobs() })
	if err := p.leaveOut(ctx, l.site, p.edited(l.site, p.Nodes), l.Boot.Say); err != nil {
		return err
	}
	if waiting := p.In(Waiting); p.Phase == Canary && !slices.Contains(Names(p.Nodes), p.Canary) && len(waiting) > 0 {
		p.Canary = waiting[0].Name
	}
	return nil
}

func index(site *racks.Site) map[string]*racks.Node {
	byName := make(map[string]*racks.Node, len(site.Nodes))
	for _, node := range site.Nodes {
		byName[node.Name] = node
	}
	return byName
}

func (l *live) inSite(nodes []*Node) []*racks.Node {
	found := make([]*racks.Node, len(nodes))
	for i, node := range nodes {
		found[i] = l.byName[node.Name]
	}
	return found
}

func (l *live) save(p *Progress) error { return p.write(l.site) }

func (l *live) look(ctx context.Context) (map[string]host, error) {
	queues, err := nodestate.ReadQueues(ctx, l.site)
	hosts := map[string]host{}
	for _, node := range l.site.Nodes {
		if queue := queues[node.Name]; queue.Listed {
			hosts[node.Name] = host{jobs: queue.Jobs, serving: queue.InService, drained: queue.Disabled}
		}
	}
	return hosts, err
}

func (l *live) drain(ctx context.Context, nodes []*Node, reason string) error {
	if l.progress.Phase == Canary || l.progress.Phase == RollingBack { // a kill may have left the canary's queue
		if err := canaryQueue(l.site).Remove(ctx); err != nil {
			return err
		}
	}
	if len(nodes) == 0 {
		return nil
	}
	return drain.Drain(ctx, l.site, l.inSite(nodes), holder, reason)
}

func (l *live) resume(ctx context.Context, nodes []*Node) error {
	if len(nodes) == 0 {
		return nil
	}
	return drain.Resume(ctx, l.site, l.inSite(nodes), holder)
}

func (l *live) assign(ctx context.Context, nodes []*Node, forward bool) error {
	if err := l.setCells(nodes, forward); err != nil {
		return err
	}
	return l.apply(ctx)
}

func (l *live) setCells(nodes []*Node, forward bool) error {
	return history.Edit(l.site.Dir, func(site *racks.Site) error {
		if err := l.progress.checkUnedited(site, nodes); err != nil {
			return err
		}
		byName := index(site)
		for _, part := range nodes {
			node := byName[part.Name]
			set := func(column, value string) error { return site.SetCell([]*racks.Node{node}, column, value) }
			err := cmp.Or(set("image", part.ImageCell), set("previous_image", part.PreviousCell))
			if forward {
				err = cmp.Or(err, set("image", l.progress.Image), set("previous_image", part.From))
			} else if node.Image != part.From {
				err = cmp.Or(err, set("image", part.From))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (l *live) apply(ctx context.Context) error {
	_, err := apply.Apply(ctx, l.site.Dir, apply.Options{Changes: io.Discard})
	return err
}

// adopt gives the image to the set as `image use` does, so to a whole group too. Nodes on which it failed keep their old one.
func (l *live) adopt(ctx context.Context) error {
	if len(l.progress.Nodes) == 0 {
		return nil
	}
	site, err := racks.Load(l.site.Dir)
	if err != nil {
		return err
	}
	if err := l.progress.checkUnedited(site, l.progress.Nodes); err != nil {
		return err
	}
	l.progress.Adopting = true
	if err := l.save(l.progress); err != nil {
		return err
	}
	set := l.progress.Set
	if !l.progress.isOf(site, set) { // the set has changed since the upgrade began
		set = strings.Join(Names(l.progress.Nodes), ",")
	}
	if err := image.Use(l.site.Dir, l.progress.Image, set); err != nil {
		return err
	}
	return l.assign(ctx, l.progress.Failed(), false)
}

// isOf says whether set is just the upgrade's nodes, beside any that run no jobs.
func (p *Progress) isOf(site *racks.Site, set string) bool {
	nodes, err := site.Select(set)
	nodes, _ = racks.SplitByJobs(nodes)
	return err == nil && slices.Equal(slices.Sorted(slices.Values(racks.Names(nodes))), slices.Sorted(slices.Values(Names(p.Nodes))))
}

func (l *live) reboot(ctx context.Context, nodes []*Node, forward, canary bool, outcomes chan<- outcome) {
	options, machines, wanted := l.Boot, l.inSite(nodes), map[string]string{}
	for _, node := range nodes {
		wanted[node.Name] = node.From
		if forward {
			wanted[node.Name] = l.progress.Image
		}
	}
	if !forward {
		options = boot.DefaultOptions(l.site)
		options.Say = l.Boot.Say
	}
	options.Done = func(result boot.Result) {
		l.rebooting.Go(func() {
			err := result.Err
			if err == nil {
				err = l.checkImage(ctx, l.byName[result.Node], wanted[result.Node])
			}
			if canary && err == nil {
				l.Boot.Say("%s: running the canary's job", result.Node)
				err = canaryQueue(l.site).Run(ctx, l.Job, l.JobTimeout)
			}
			if canary {
				err = cmp.Or(err, canaryQueue(l.site).Remove(context.WithoutCancel(ctx)))
			}
			outcomes <- outcome{result.Node, err}
		})
	}
	l.rebooting.Go(func() {
		// Made before the boot, the queue opens with the execd's first report.
		if canary {
			if err := canaryQueue(l.site).Make(ctx, machines[0].Name); err != nil {
				outcomes <- outcome{machines[0].Name, err}
				return
			}
		}
		boot.Halt(ctx, options.Switch, machines)
		boot.Cycle(ctx, machines, options)
	})
}

func (l *live) checkImage(ctx context.Context, node *racks.Node, wanted string) error {
	running, err := nodestate.RunningImages(ctx, l.site, []*racks.Node{node})
	if runs, answers := running[node.Name]; err == nil && !answers {
		return fmt.Errorf("it booted, but root cannot log in")
	} else if err == nil && runs != wanted {
		return fmt.Errorf("it booted the image %q in place of %q", runs, wanted)
	}
	return err
}

// canaryQueue lets the canary stay drained while its job runs.
func canaryQueue(site *racks.Site) testjob.Queue {
	return testjob.Queue{Site: site, Name: "muster-canary", Dir: site.State.Upgrade()}
}
