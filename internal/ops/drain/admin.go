package drain

import (
	"context"

	"muster/internal/state/holds"
	"muster/racks"
	"muster/services/health"
)

// ByAdmin is `muster drain`: it places the admin's hold, and adds it to the nodes' history.
func ByAdmin(ctx context.Context, site *racks.Site, nodes []*racks.Node, reason string) (drained bool, err error) {
	if err := Drain(ctx, site, nodes, holds.Admin, reason); err != nil {
		return false, err
	}
	return true, health.Note(site, nodes, health.Drained, reason)
}

// Resumed is what became of the nodes of a ResumeByAdmin.
type Resumed struct {
	Free []*racks.Node
	Held map[string][]*racks.Node // by the reasons of the holds that are left
}

// ResumeByAdmin is `muster resume`: it lifts the admin's hold and those on faulty nodes, or with force every hold, and adds that to the nodes' history.
func ResumeByAdmin(ctx context.Context, site *racks.Site, nodes []*racks.Node, force bool) (Resumed, error) {
	before, err := holds.Read(site)
	if err == nil && force {
		err = Release(ctx, site, nodes)
	} else if err == nil {
		err = lift(ctx, site, nodes, func(held holds.List) (holds.List, bool) {
			return held.Without(holds.Admin).Without(holds.BlackHole).Without(holds.Repair).Without(holds.BurnIn), true
		})
	}
	if err != nil {
		return Resumed{}, err
	}
	after, err := holds.Read(site)
	if err != nil {
		return Resumed{}, err
	}
	resumed := Resumed{Held: map[string][]*racks.Node{}}
	var freed []*racks.Node
	for _, node := range nodes {
		if left := after[node.Name]; len(left) > 0 {
			resumed.Held[left.String()] = append(resumed.Held[left.String()], node)
			continue
		}
		resumed.Free = append(resumed.Free, node)
		if len(before[node.Name]) > 0 {
			freed = append(freed, node)
		}
	}
	return resumed, health.Note(site, freed, health.Resumed, "")
}
