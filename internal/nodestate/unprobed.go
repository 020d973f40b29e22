package nodestate

import (
	"muster/racks"
	sge "muster/sge-port"
)

// Unprobed is the report of nodes that were not asked, for the reason why. It connects to nothing.
func Unprobed(site *racks.Site, nodes []*racks.Node, why error) Report {
	report := Report{Nodes: make([]Node, len(nodes)), NotProbed: why}
	if site.Services.Scheduler {
		report.SchedulerErr = why
	}
	if site.Services.Ganglia {
		report.GangliaErr = why
	}
	for i, node := range nodes {
		report.Nodes[i] = Node{Name: node.Name, Scheduler: Unknown, Jobs: []sge.Job{}}
	}
	return report
}
