package nodestate

import (
	"context"
	"slices"
	"strings"

	"muster/internal/state/holds"
	"muster/racks"
	sge "muster/sge-port"
)

func (n Node) inLoadAlarm() bool { return n.Scheduler != ExecdDown && n.Queue.flags.LoadAlarm() }

// addReasons says why nodes take no jobs. If the sensors have not been read, it reads them only if a node is in alarm.
func (r *Report) addReasons(ctx context.Context, site *racks.Site, sensorsRead bool) error {
	held, err := holds.Read(site)
	if err != nil {
		return err
	}
	if !sensorsRead && slices.ContainsFunc(r.Nodes, Node.inLoadAlarm) {
		var readings map[string]sge.Reading
		readings, err = sge.CellOf(site).Readings(ctx)
		r.addSensors(readings)
	}
	for i, node := range r.Nodes {
		var reasons []string
		if list := held[node.Name]; len(list) > 0 && node.Queue.Disabled {
			reasons = append(reasons, list.String())
		}
		if node.Maintenance != nil {
			reasons = append(reasons, node.Maintenance.Until())
		}
		if node.Sensor == nil && node.inLoadAlarm() && err == nil {
			reasons = append(reasons, "its health sensor has not reported")
		} else if node.Sensor != nil && node.Sensor.Faults != "" {
			reasons = append(reasons, node.Sensor.Faults)
		}
		r.Nodes[i].Reason = strings.Join(reasons, "; ")
	}
	return err
}

// Explanation is Reason for a person, with who switched the node off.
func (n Node) Explanation() string {
	if n.Off == nil {
		return n.Reason
	}
	return strings.TrimSuffix(n.Off.String()+"; "+n.Reason, "; ")
}
