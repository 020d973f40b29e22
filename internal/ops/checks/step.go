package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"muster/internal/fanout"
	"muster/internal/ops/auto/round"
	"muster/internal/ops/push"
	"muster/racks"
	"muster/racks/nodeset"
	"muster/services/health"
	sge "muster/sge-port"
)

// Overruled is the event of a node that the head lets take jobs, though a check fails there.
const Overruled = "overruled"

// tellingTime is what a round gives to reaching nodes. The next one tries the rest.
const tellingTime = 30 * time.Second

// Step rules what a failure of each check means, and tells the nodes that act otherwise.
func Step(ctx context.Context, r *round.Round) error {
	// The nodes go on running their checks while the site's have a fault, so the bound must hold then too.
	own, _, unreadable := r.Site.ReadChecks()
	before, err := health.ReadRulings(r.Site)
	if err != nil || len(own)+len(before) == 0 && unreadable == nil {
		return err
	}
	reports, err := sge.CellOf(r.Site).CheckReports(ctx)
	if err != nil {
		return err
	}
	var nodes []*racks.Node
	for _, node := range r.Nodes {
		if node.State.Off == nil { // qmaster repeats the last report of a node that is off
			nodes = append(nodes, node.Node)
		}
	}
	rulings, astray := health.Rulings{}, map[string]bool{}
	if unreadable != nil {
		rulings = before
	}
	for _, status := range tally(own, before, nodes, reports) {
		percent, former := r.Site.Health.MaxPercent(status.Name), before[status.key()]
		ruling := rule(former, status.Passing, len(status.Failures), percent)
		if ruling == "" {
			continue
		}
		rulings[status.key()] = ruling
		for _, name := range status.Failing(ruling == health.Warn) {
			astray[name] = true
		}
		if ruling != former && percent > 0 {
			err = errors.Join(err, announce(r, status, ruling, nodes))
		}
	}
	if r.DryRun {
		return err
	}
	return errors.Join(err, rulings.Write(r.Site), tell(ctx, r.Site, rulings, among(nodes, astray)))
}

// rule gives a check's ruling, which is empty as long as too little is known.
func rule(former string, passing, failing, maxPercent int) string {
	// One node is always within the bound, or a group of one could never be in alarm.
	most := max(1, (passing+failing)*maxPercent/100)
	switch {
	case maxPercent == 0 || failing > most:
		return health.Warn
	case maxPercent == 100 && former != "":
		return health.Alarm
	case passing == 0, former == health.Warn && failing > max(1, most/2): // a count near the bound must not flap
		return former
	}
	return health.Alarm
}

func announce(r *round.Round, status *Status, ruling string, nodes []*racks.Node) error {
	failing, total := len(status.Failures), len(status.Failures)+status.Passing
	if ruling == health.Alarm {
		r.Say(fmt.Sprintf("the check %s is in force: it passes on %d of %d nodes", status.Name, status.Passing, total))
		return nil
	}
	why := fmt.Sprintf("the check %s fails on %d of %d nodes, so it only warns", status.Name, failing, total)
	names, named := slices.Concat(status.Failing(true), status.Failing(false)), map[string]bool{}
	for _, name := range names {
		named[name] = true
	}
	first := status.Failures[0]
	return errors.Join(r.Record(among(nodes, named), Overruled, why), r.Tell(fmt.Sprintf(
		"The check %s fails on %d of %d nodes, so it only warns.\nThese nodes take jobs: %s. %s says: %s\n"+
			"Fix the script, or what they have in common; it then comes into force by itself. `muster health checks` shows where it stands.",
		status.Name, failing, total, nodeset.Fold(names), first.Node, first.Message)))
}

func among(nodes []*racks.Node, names map[string]bool) []*racks.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node *racks.Node) bool { return !names[node.Name] })
}

// tell passes over a node that it cannot reach, whose next report shows that it is still to be told.
func tell(ctx context.Context, site *racks.Site, rulings health.Rulings, nodes []*racks.Node) error {
	if len(nodes) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, tellingTime)
	defer cancel()
	options := fanout.AsRoot(site)
	options.Fanout, options.CommandTimeout = push.DefaultFanout, 10*time.Second
	_, err := fanout.GatherScript(ctx, fanout.Targets(nodes), options, health.TakeRulings, rulings.String())
	return err
}
