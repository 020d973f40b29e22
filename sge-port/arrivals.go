package sge

import (
	"slices"

	"muster/internal/state/machines"
	"muster/racks"
)

// DrainOnArrival has the next sync disable every queue of the nodes before they can take a job, as for a drained machine
// that gets a new name. It does not need qmaster. The caller is apply.
func DrainOnArrival(site *racks.Site, nodes []*racks.Node) error {
	l, err := readMoves(site)
	if err != nil {
		return err
	}
	arriving := l.arriving()
	for _, node := range nodes {
		if !slices.Contains(arriving[node.Name], everyQueue) {
			l.Drains = append(l.Drains, carriedDrain{machines.Of(node), []string{everyQueue}})
		}
	}
	return l.save()
}
