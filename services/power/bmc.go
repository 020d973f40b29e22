package power

import (
	"context"
	"fmt"
	"slices"

	"muster/racks"
)

// bmc is a device that can do more than switch power.
type bmc interface {
	bootFromNetwork(ctx context.Context, firmware racks.Firmware) error
	identify(ctx context.Context, light State) error
}

// CheckBMCs refuses nodes that have no BMC, which it takes to do task.
func CheckBMCs(nodes []*racks.Node, task string) error {
	without := slices.DeleteFunc(slices.Clone(nodes), func(node *racks.Node) bool { return node.Power.BMC != "" })
	if len(without) == 0 {
		return nil
	}
	return fmt.Errorf("%s: no bmc in %s, and an outlet cannot %s", racks.Fold(without), racks.NodesFile, task)
}

// BootFromNetwork has the nodes use PXE at their next boot only, and gives the failures by name.
// With no firmware, a Redfish system keeps its mode and an IPMI one is asked for UEFI.
func BootFromNetwork(ctx context.Context, site *racks.Site, nodes []*racks.Node, firmware racks.Firmware) map[string]error {
	return eachBMC(site, nodes, func(b bmc) error { return b.bootFromNetwork(ctx, firmware) })
}

// Identify switches the nodes' identify lights, and gives the failures by name.
func Identify(ctx context.Context, site *racks.Site, nodes []*racks.Node, light State) map[string]error {
	return eachBMC(site, nodes, func(b bmc) error { return b.identify(ctx, light) })
}

func eachBMC(site *racks.Site, nodes []*racks.Node, order func(bmc) error) map[string]error {
	failures := map[string]error{}
	readings := Switch{Site: site}.each(nodes, func(d device) ([]State, error) {
		if b, isBMC := d.(bmc); isBMC {
			return []State{On}, order(b)
		}
		return nil, fmt.Errorf("no bmc in %s", racks.NodesFile)
	})
	for name, reading := range readings {
		if reading.Err != nil {
			failures[name] = reading.Err
		}
	}
	return failures
}
