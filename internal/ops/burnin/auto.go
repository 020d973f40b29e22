package burnin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"muster/internal/ops/auto/round"
	"muster/internal/ops/burnin/newnodes"
	"muster/internal/state/holds"
	"muster/racks"
	"muster/racks/nodeset"
)

// batchWait is how long new nodes that are up wait for others that were added with them, to have peers and partners.
const batchWait = 15 * time.Minute

// Step carries on the burn-ins that no command is watching, and starts that of new nodes that have come up.
func Step(ctx context.Context, r *round.Round) error {
	p, err := readProgress(r.Site)
	if err != nil {
		return err
	}
	due := p.dueNodes(r)
	if len(due) > 0 {
		r.Say(racks.Fold(due) + ": " + newnodes.Event + ": starting, since new hardware has come up")
	}
	if r.DryRun || (len(due)+len(p.Runs) == 0 && p.Queue == "") {
		return nil
	}
	return change(r.Site, func(p *progress) error {
		p.add(p.dueNodes(r), r.Site.BurnIn.BurnInOptions, DefaultWait, true)
		ended, err := advance(ctx, r.Site, p)
		for _, run := range ended {
			err = errors.Join(err, r.Tell(p.report(run, r.Say)))
		}
		return errors.Join(err, r.Refresh(ctx))
	})
}

// dueNodes lists the new nodes to test now. A burn-in changes the reason of the hold, so each is tested once.
func (p *progress) dueNodes(r *round.Round) (due []*racks.Node) {
	if !r.Site.BurnIn.HoldNewNodes || !r.Site.BurnIn.Automatic {
		return nil
	}
	testing := p.byMAC()
	for _, node := range r.Nodes {
		i := slices.IndexFunc(node.Holds, func(hold holds.Hold) bool { return hold.Holder == holds.BurnIn && hold.Reason == newnodes.Reason })
		switch {
		case i < 0 || testing[node.MAC.String()] != nil || slices.ContainsFunc(node.Holds, restarts):
		case !node.State.Queue.Lost:
			due = append(due, node.Node)
		case r.Now.Sub(node.Holds[i].Since) < batchWait:
			return nil
		}
	}
	return due
}

// report is the admin's mail about a run. Its lines also go to the log.
func (p *progress) report(r *run, log func(string)) string {
	var names, lines []string
	passed := 0
	for _, m := range r.Members {
		if result := p.Results[m.MAC]; !m.Partner {
			log(m.Name + ": " + newnodes.Event + ": " + result.String())
			if names = append(names, m.Name); result.Verdict == Passed {
				passed++
			} else {
				lines = append(lines, m.Name+": "+result.String())
			}
		}
	}
	set := nodeset.Fold(names)
	title := fmt.Sprintf("The burn-in of %s has ended: %d of %d passed.", set, passed, len(names))
	return strings.Join(slices.Concat([]string{title}, lines, []string{"`muster burn-in --last " + set + "` shows the figures."}), "\n")
}
