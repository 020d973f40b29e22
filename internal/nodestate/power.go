package nodestate

import (
	"context"
	"slices"

	"muster/racks"
	"muster/services/power"
)

// Power is what a node's BMC or outlet says.
type Power struct {
	Name  string      `json:"name"`
	Power power.State `json:"power"`
	Error string      `json:"error,omitempty"` // why it is unknown
}

// ReadPower asks the nodes' BMCs and controllers.
func ReadPower(ctx context.Context, switcher power.Switch, nodes []*racks.Node) []Power {
	readings := switcher.Status(ctx, nodes)
	powers := make([]Power, len(nodes))
	for i, node := range nodes {
		reading := readings[node.Name]
		powers[i] = Power{Name: node.Name, Power: reading.State}
		if reading.Err != nil {
			powers[i].Error = reading.Err.Error()
		}
	}
	return powers
}

// Unpowered gives the nodes that are known to have no power, on purpose or not.
func Unpowered(ctx context.Context, switcher power.Switch, nodes []*racks.Node) []*racks.Node {
	readings := switcher.Status(ctx, nodes)
	return slices.DeleteFunc(slices.Clone(nodes), func(node *racks.Node) bool { return readings[node.Name].State != power.Off })
}

// StillUp gives the nodes that have not finished a shutdown. It asks the BMCs. Any other node is up for as long as its kernel answers.
func StillUp(ctx context.Context, switcher power.Switch, nodes []*racks.Node) []*racks.Node {
	readings := switcher.Status(ctx, slices.DeleteFunc(slices.Clone(nodes), func(node *racks.Node) bool { return !switcher.UsesBMC(node) }))
	up := make([]*racks.Node, len(nodes))
	probeEach(nodes, func(i int, node *racks.Node) {
		if state := readings[node.Name].State; state == power.On || state != power.Off && showsLife(poll(ctx, node, sshPort)) {
			up[i] = node
		}
	})
	return slices.DeleteFunc(up, func(node *racks.Node) bool { return node == nil })
}

func (r *Report) addPower(ctx context.Context, site *racks.Site, nodes []*racks.Node) {
	var silent []*racks.Node
	for i, node := range nodes {
		if !r.Nodes[i].Reachable {
			silent = append(silent, node)
		}
	}
	readings := power.Switch{Site: site}.Status(ctx, silent)
	for i, node := range nodes {
		r.Nodes[i].Power = readings[node.Name].State
	}
}
