package rotate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"muster/internal/ops/apply"
	"muster/internal/state/history"
	"muster/internal/state/secrets"
	"muster/racks"
	"muster/services/console"
	"muster/services/power"
)

// BMC is the kind that BMCs rotates. It is no part of Run, since people and other tools use these passwords too.
const BMC = "bmc"

// BMCs gives the BMC of each node in the sets a password of its own.
func BMCs(ctx context.Context, o Options, sets []string) error {
	site, err := racks.Load(o.Dir)
	if err == nil {
		_, err = selectIPMI(site, sets) // before anything is applied
	}
	if err != nil {
		return err
	}
	session, err := apply.Begin(ctx, o.Dir, apply.Options{})
	if err != nil {
		return notApplied(err)
	}
	defer session.Close()
	site = session.Site
	nodes, errNodes := selectIPMI(site, sets)
	record, err := secrets.ReadRotations(site)
	if err := cmp.Or(errNodes, err); err != nil {
		return err
	}
	failed := causes{}
	for node, err := range power.ChangePasswords(ctx, site, nodes) {
		failed[node] = err.Error()
	}
	if _, changed := failed.split(nodes); len(changed) > 0 {
		record.Changed = time.Now()
		if err := errors.Join(site.State.Rotations().Write(record), secrets.UseNextBMCPasswords(site, changed)); err != nil {
			return err
		}
		done := "the BMC passwords of " + racks.Fold(changed)
		history.NoteRotation(o.Dir, "replaced "+done)
		_, err = fmt.Fprintln(o.Results, "rotated "+done)
		err = errors.Join(err, session.Apply(ctx, console.Name))
		o.Say("the new passwords are in %s, a file for each node", site.State.BMCPasswords())
		o.adviseBackup(site)
	}
	if len(failed) > 0 {
		err = errors.Join(err, fmt.Errorf("not rotated; run `muster secrets rotate bmc %s` again once this is fixed:\n  %s", failed.nodes(), strings.Join(failed.lines(), "\n  ")))
	}
	return err
}

func selectIPMI(site *racks.Site, sets []string) ([]*racks.Node, error) {
	nodes, err := site.Select(sets...)
	if err != nil {
		return nil, err
	} else if len(nodes) == 0 {
		return nil, fmt.Errorf("%s has no nodes", strings.Join(sets, " "))
	}
	if others := slices.DeleteFunc(slices.Clone(nodes), func(node *racks.Node) bool { return node.Power.HasIPMI() }); len(others) > 0 {
		return nil, fmt.Errorf("no IPMI bmc in %s: %s; leave them out. Change a Redfish BMC's password on the BMC, then run `muster power password SET`",
			racks.NodesFile, racks.Fold(others))
	}
	// Each node has its own file, so of two on one BMC, one would be left with a wrong password.
	sharers := map[string][]*racks.Node{}
	for _, node := range site.Nodes {
		sharers[node.Power.BMC] = append(sharers[node.Power.BMC], node)
	}
	for _, node := range nodes {
		if all := sharers[node.Power.BMC]; len(all) > 1 {
			return nil, fmt.Errorf("%s have the same bmc in %s, %s; leave them out", racks.Fold(all), racks.NodesFile, node.Power.BMC)
		}
	}
	return nodes, nil
}
