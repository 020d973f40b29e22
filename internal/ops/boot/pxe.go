package boot

import (
	"context"

	"muster/racks"
	"muster/services/power"
)

// PXETask is what a node needs a BMC for, in the words of power.CheckBMCs.
const PXETask = "set the next boot"

// setPXE sets the nodes' next boot if the options ask for that, and gives the nodes to go on with.
// It comes before any switch, so that a node whose BMC refuses is left as it was.
func (f *follower) setPXE(ctx context.Context, nodes []*racks.Node) (ready []*racks.Node) {
	if !f.PXE {
		return nodes
	}
	failures := power.BootFromNetwork(ctx, f.Site, nodes, f.Firmware)
	for _, node := range nodes {
		if err := failures[node.Name]; err != nil {
			f.send(map[string]power.Reading{node.Name: {State: power.Unknown, Err: err}})
		} else {
			ready = append(ready, node)
		}
	}
	return ready
}
