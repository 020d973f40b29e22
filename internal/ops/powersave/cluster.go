package powersave

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"muster/internal/ops/auto/round"
	"muster/internal/ops/powersave/plan"
	"muster/internal/ops/upgrade"
	"muster/internal/state/windows"
	sge "muster/sge-port"
)

// stateOf says where the node stands, if it counts: it takes jobs, or we can bring it to.
func (s *step) stateOf(n round.Node) (state plan.State, counts bool) {
	e := s.record.Nodes[n.Name]
	switch {
	case e == nil || e.Phase == on:
		if n.State.Queue.Jobs == 0 {
			state = plan.Idle
		}
		return state, n.State.Queue.InService && n.State.Off == nil
	case e.Phase == failed || heldByOthers(n):
		return 0, false
	case e.Phase == starting:
		return plan.Starting, true
	case e.Phase == halting || n.Holds.Has(holder):
		return plan.Halting, true
	}
	return plan.Asleep, !s.Now.Before(e.RetryAt)
}

// windows gives the nodes that are in a maintenance window, and the start of each node's next one.
func (s *step) windows() (closed map[string]bool, closes map[string]time.Time, err error) {
	planned, err := windows.Read(s.Site)
	closed, closes = map[string]bool{}, map[string]time.Time{}
	for _, w := range slices.Backward(planned.Unfinished(s.Now)) {
		for _, node := range w.Nodes {
			closed[node.Name], closes[node.Name] = !w.Start.After(s.Now), w.Start
		}
	}
	return closed, closes, err
}

// cluster gathers what plan.Decide needs. It asks about the waiting jobs only if they could make a difference.
func (s *step) cluster(ctx context.Context) (plan.Cluster, error) {
	c := plan.Cluster{Now: s.Now, Idle: s.settings.Idle.Duration, Spare: s.settings.Spare, Stalls: s.Stalls}
	closed, closes, err := s.windows()
	if err != nil {
		return c, err
	}
	// An upgrade counts on the nodes that it found up, and a node that is started meanwhile boots the old image.
	progress, err := upgrade.Read(s.Site)
	if err != nil {
		return c, err
	}
	c.OnlyForJobs = progress != nil && !progress.Ended() || s.bootsFail()
	ranks, sleepers, mayMatter := ranks(s.Round.Nodes), map[string]sge.Reported{}, false
	for _, n := range s.Round.Nodes {
		state, counts := s.stateOf(n)
		if !counts || closed[n.Name] {
			continue
		}
		node := plan.Node{
			Name: n.Name, Kind: kindOf(n), Rank: ranks[kindOf(n)], State: state, Since: s.Now,
			Slots: n.State.Slots, Used: n.State.Used, Saves: s.saves[n.Name], Closes: closes[n.Name],
		}
		if e := s.record.Nodes[n.Name]; e != nil {
			node.Since, node.StaysOn = e.Since, s.Now.Before(e.RetryAt)
			if state >= plan.Starting {
				sleepers[n.Name] = nextReport(n, e)
			}
		}
		c.Nodes, mayMatter = append(c.Nodes, node), mayMatter || node.Saves && state != plan.Busy || state == plan.Asleep
	}
	if len(s.Waiting) > 0 && mayMatter {
		c.Demand, err = s.cell.Demand(ctx, sleepers)
	}
	return c, err
}

// nextReport is what the node's sensors should say when it is back.
func nextReport(n round.Node, e *entry) sge.Reported {
	values := sge.Reported{}
	if maps.Copy(values, e.Reported); n.Image != "" {
		values[sge.ImageValue] = n.Image
	}
	return values
}

func kindOf(n round.Node) string { return fmt.Sprint(n.Profile.Key, " ", n.Slots()) }

// ranks puts the commonest kinds first, and those with counted resources last, so that a plain job starts a plain node.
func ranks(nodes []round.Node) map[string]int {
	ranks := map[string]int{}
	for _, n := range nodes {
		if _, seen := ranks[kindOf(n)]; !seen {
			ranks[kindOf(n)] = len(n.Profile.Resources) * len(nodes)
		}
		ranks[kindOf(n)]--
	}
	return ranks
}
