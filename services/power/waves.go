package power

import (
	"slices"

	"muster/racks"
)

// Waves orders a power-on so that no circuit takes the inrush of more than batch nodes at once.
// Each rack starts a wave after the one before, which spreads the load on the head too.
func Waves(nodes []*racks.Node, batch int) (waves [][]*racks.Node) {
	type turn struct {
		circuit string
		wave    int
	}
	started := map[turn]int{}
	byRack := racks.ByRack(nodes)
	for first, rack := range racks.SortedKeys(byRack) {
		for _, node := range byRack[rack] {
			circuits, wave := node.Circuits(), first
			for slices.ContainsFunc(circuits, func(circuit string) bool { return started[turn{circuit, wave}] >= batch }) {
				wave++
			}
			for _, circuit := range circuits {
				started[turn{circuit, wave}]++
			}
			if wave == len(waves) {
				waves = append(waves, nil)
			}
			waves[wave] = append(waves[wave], node)
		}
	}
	return waves
}
