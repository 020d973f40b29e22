package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"muster/internal/nodestate"
	"muster/internal/service"
	"muster/internal/state/machines"
	"muster/racks"
)

// plan changes nothing. It refuses an upgrade that could not start, or could not be undone.
func (l *live) plan(ctx context.Context, image, set string) (*Progress, error) {
	nodes, err := l.site.Select(set)
	if err = cmp.Or(err, service.CheckImage(l.site, image), service.CheckDrivers(l.site, image, nodes)); err != nil {
		return nil, err
	}
	nodes, others := racks.SplitByJobs(nodes)
	if len(others) > 0 && len(nodes) == 0 {
		return nil, fmt.Errorf("no node of %s runs jobs: use `muster image use`, and `muster power cycle` when it suits their users", set)
	} else if len(others) > 0 {
		l.Boot.Say("%s: not rebooted, since the scheduler cannot tell when a login or storage node is free; if the upgrade succeeds, the next boot is of %s", racks.Fold(others), image)
	}
	if err := l.Boot.Check(nodes); err != nil {
		return nil, fmt.Errorf("%w; without that, a node that cannot boot could not be brought back", err)
	}
	hosts, err := l.look(ctx)
	if err != nil {
		return nil, err
	}
	running, err := nodestate.RunningImages(ctx, l.site, nodes)
	if err != nil {
		return nil, err
	}
	p := &Progress{Image: image, Set: set, Phase: Rolling, MaxFailures: max(1, len(nodes)/10), Started: time.Now().Truncate(time.Second)}
	var pending []*racks.Node
	bootable := map[string]bool{} // checking an image takes a pass over the site
	for _, runs := range running {
		if _, checked := bootable[runs]; !checked {
			bootable[runs] = service.CheckImage(l.site, runs) == nil
		}
	}
	for _, node := range nodes {
		part := &Node{Name: node.Name, State: Waiting, From: node.Image, ImageCell: node.Get("image"), PreviousCell: node.Get("previous_image")}
		part.SetTo, part.machine = new(part.From), machines.Of(node)
		runs, isUp := running[node.Name]
		if _, listed := hosts[node.Name]; !listed {
			return nil, fmt.Errorf("the scheduler does not have %s: run `muster apply`", node.Name)
		} else if !isUp {
			part.State = Skipped
		} else if runs == image {
			part.State = Upgraded
		} else {
			pending = append(pending, node)
			if bootable[runs] {
				part.From = runs // it may have been set to boot the new one already
			}
		}
		p.Nodes = append(p.Nodes, part)
	}
	if len(p.In(Waiting, Upgraded)) == 0 {
		return nil, fmt.Errorf("no node of %s is up; `muster image use` sets what they boot, and `muster power on --wait` starts one to try it on", set)
	}
	if len(pending) == 0 {
		return p, nil
	}
	readings := l.Boot.Status(ctx, pending)
	for _, node := range pending {
		if err := readings[node.Name].Err; err != nil {
			return nil, fmt.Errorf("the power of %s cannot be switched: %w", node.Name, err)
		}
	}
	return p, cmp.Or(l.planKeep(p, hosts), l.planCanary(p, hosts))
}

func (l *live) planKeep(p *Progress, hosts map[string]host) error {
	serving, total := countServing(hosts), computeCount(l.site)
	p.Keep = max(0, min(share(total, DefaultKeep), serving-1))
	if l.Keep != nil {
		p.Keep = share(total, *l.Keep)
	}
	if p.Keep >= serving && slices.ContainsFunc(p.In(Waiting), func(node *Node) bool { return hosts[node.Name].serving }) {
		return fmt.Errorf("%d of %d nodes are in service, so none can be spared with %d kept; give a lower --keep", serving, total, p.Keep)
	}
	l.Boot.Say("keeping %d of %d nodes in service", p.Keep, total)
	return nil
}

// planCanary prefers a node in service, since one that is drained may be broken, and then an idle one.
func (l *live) planCanary(p *Progress, hosts map[string]host) error {
	candidates := p.In(Waiting)
	if l.Canary != "" && !slices.Contains(Names(candidates), l.Canary) {
		return fmt.Errorf("the canary %s is not among the nodes that are up and need the image", l.Canary)
	}
	cost := func(node *Node) int {
		if !hosts[node.Name].serving {
			return 1 << 30
		}
		return hosts[node.Name].jobs
	}
	p.Phase, p.Canary = Canary, cmp.Or(l.Canary, slices.MinFunc(candidates, func(a, b *Node) int { return cost(a) - cost(b) }).Name)
	return nil
}
