package survey

import (
	"context"
	"errors"
	"strings"
	"time"

	"muster/internal/ops/push"
	"muster/racks"
	"muster/services/health"
)

// AcceptMemory takes the memory that the nodes have now for what they should have, and tells those that run.
func AcceptMemory(ctx context.Context, site *racks.Site, nodes []*racks.Node) error {
	report, err := collect(ctx, site, nodes, 0)
	if err != nil {
		return err
	}
	var running []*racks.Node
	err = health.Edit(site, func(records health.Records, now time.Time) {
		for i, node := range nodes {
			record := records.Of(node, now)
			record.MemoryMiB = 0
			if sensor := report.Nodes[i].Sensor; sensor != nil {
				record.MemoryMiB, running = sensor.MemoryMiB, append(running, node)
			}
		}
	})
	if err != nil {
		return err
	}
	outcome, err := push.Settings(ctx, site, running)
	if failures := outcome.Missed(); len(failures) > 0 {
		return errors.New("accepted, but these nodes learn it only at their next boot:\n" + strings.Join(failures, "\n"))
	}
	return err
}
