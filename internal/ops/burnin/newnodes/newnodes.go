// Package newnodes keeps users' jobs off new hardware until it passes a burn-in.
package newnodes

import (
	"slices"
	"time"

	"muster/internal/command"
	"muster/internal/state/holds"
	"muster/internal/state/machines"
	"muster/racks"
	"muster/services/health"
	sge "muster/sge-port"
)

const (
	// Reason is that of the hold, until a burn-in begins.
	Reason = "new hardware, held until it passes `muster burn-in`"
	// Event is the kind of a burn-in's lines in the nodes' history.
	Event = "burn-in"
)

// find lists the nodes whose MACs the last apply did not have: those that were added, and those with a new board.
func find(site *racks.Site) ([]*racks.Node, error) {
	if !site.BurnIn.HoldNewNodes || !site.Services.Scheduler {
		return nil, nil
	}
	tracker, err := machines.Read(site)
	if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	for _, machine := range tracker.Applied() {
		known[machine.MAC] = true
	}
	return slices.DeleteFunc(slices.Clone(site.Nodes), func(node *racks.Node) bool {
		return !node.RunsJobs() || slices.ContainsFunc(node.MACs(), func(mac racks.MAC) bool { return known[mac.String()] })
	}), nil
}

// Hold has the new nodes enter the scheduler drained. apply calls it before it records their MACs, so after a kill they are still new.
func Hold(site *racks.Site, dryRun bool, report func(string)) error {
	nodes, err := find(site)
	if len(nodes) == 0 {
		return err
	}
	report("hold " + racks.Fold(nodes) + " for `muster burn-in`")
	if dryRun {
		return nil
	}
	unlock, err := site.State.Holds().Lock()
	if err != nil {
		return err
	}
	defer unlock()
	held, err := holds.Read(site)
	if err != nil {
		return err
	}
	hold := holds.Hold{Holder: holds.BurnIn, Reason: Reason, Since: time.Now().Truncate(time.Second)}
	for _, node := range nodes {
		held[node.Name] = append(held[node.Name].Without(holds.BurnIn), hold)
	}
	if err := holds.Save(site, held); err != nil {
		return err
	}
	if err := sge.DrainOnArrival(site, nodes); err != nil || !command.Exists(site.State.HealthRecords().Dir()) { // the first apply has yet to make it
		return err
	}
	return health.Note(site, nodes, Event, Reason)
}
