package nodestate

import (
	"context"
	"slices"
	"strings"

	"muster/internal/ops/drain"
	"muster/racks"
	sge "muster/sge-port"
)

// explain says why nodes take no jobs. It asks qmaster again only if one is in alarm.
func explain(ctx context.Context, site *racks.Site, nodes []Node, hosts map[string]sge.Host) error {
	holds, err := drain.Reasons(site)
	if err != nil {
		return err
	}
	inAlarm := func(node Node) bool {
		return node.Scheduler != ExecdDown && strings.Contains(hosts[node.Name].Flags, "a")
	}
	var readings map[string]sge.Reading
	if slices.ContainsFunc(nodes, inAlarm) {
		readings, err = sge.CellOf(site).Readings(ctx)
	}
	for i, node := range nodes {
		var reasons []string
		if held := holds[node.Name]; len(held) > 0 && strings.Contains(hosts[node.Name].Flags, "d") {
			reasons = append(reasons, held.String())
		}
		if reading, heard := readings[node.Name]; inAlarm(node) && err == nil && !heard {
			reasons = append(reasons, "its health sensor has not reported")
		} else if reading.Faults != "" {
			reasons = append(reasons, reading.Faults)
		}
		nodes[i].Reason = strings.Join(reasons, "; ")
	}
	return err
}
