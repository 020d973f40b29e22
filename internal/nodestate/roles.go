package nodestate

import "muster/racks"

// The scheduler's words for the nodes that it gives no jobs.
const (
	Login   = string(racks.Login)
	Storage = string(racks.Storage)
)

// Unscheduled says whether it is a login or storage node, with no job left from before it had that role.
func (n Node) Unscheduled() bool { return n.Scheduler == Login || n.Scheduler == Storage }

// TakesJobs says whether the node should have an execd.
func TakesJobs(site *racks.Site, node *racks.Node) bool {
	return site.Services.Scheduler && node.RunsJobs()
}
