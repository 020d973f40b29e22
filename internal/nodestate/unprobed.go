package nodestate

import (
	"muster/racks"
	"muster/services/power"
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
		report.Nodes[i] = Node{Name: node.Name, Summary: Unknown, Scheduler: Unknown, Jobs: []sge.Job{}, Settings: Settings{SettingsState: Unknown, BootReasons: []string{}}}
	}
	return report
}

// UnprobedPower is ReadPower for nodes that were not asked.
func UnprobedPower(nodes []*racks.Node, why error) []Power {
	powers := make([]Power, len(nodes))
	for i, node := range nodes {
		powers[i] = Power{Name: node.Name, Power: power.Unknown, Error: why.Error()}
	}
	return powers
}
