package nodestate

import (
	"fmt"
	"slices"
	"strconv"

	"muster/racks/nodeset"
)

// Screen gives a table with a row for each kind of node, and a line that sums the cluster up.
func (r Report) Screen() (rows [][]string, summary string) {
	type kind struct {
		ssh, scheduler, reason string
		monitored              bool
	}
	var kinds []kind
	alike := map[kind][]Node{}
	for _, node := range r.Nodes {
		k := kind{Unreachable, node.Scheduler, node.Explanation(), node.Load != nil}
		if node.Reachable {
			k.ssh = Reachable
		} else if node.Off != nil {
			k.ssh, k.scheduler = Off, Off
		}
		if len(alike[k]) == 0 {
			kinds = append(kinds, k)
		}
		alike[k] = append(alike[k], node)
	}
	// The node set and the reason come last, since they can be long.
	rows = [][]string{{"COUNT", "SSH", "SCHEDULER", "JOBS", "SLOTS", "LOAD", "NODES"}}
	if r.NotProbed != nil {
		for _, k := range kinds {
			rows = append(rows, []string{strconv.Itoa(len(alike[k])), Unknown, Unknown, "-", "-", "-", nodeset.Fold(total(alike[k]).names)})
		}
		return rows, fmt.Sprintf("nodes: %d, not probed", len(r.Nodes))
	}
	explained := slices.ContainsFunc(kinds, func(k kind) bool { return k.reason != "" })
	if explained {
		rows[0] = append(rows[0], "REASON")
	}
	for _, k := range kinds {
		sum := total(alike[k])
		rows = append(rows, []string{
			strconv.Itoa(len(sum.names)), k.ssh, k.scheduler, strconv.Itoa(len(sum.jobs)),
			fmt.Sprintf("%d/%d", sum.used, sum.slots), loadRange(sum.loads), nodeset.Fold(sum.names),
		})
		if last := len(rows) - 1; explained {
			rows[last] = append(rows[last], k.reason)
		}
	}
	all, off := total(r.Nodes), ""
	if all.off > 0 {
		off = fmt.Sprintf(", off: %d", all.off)
	}
	return rows, fmt.Sprintf("nodes: %d, reachable: %d%s; slots in use: %d of %d; jobs running: %d, waiting: %d",
		len(r.Nodes), all.reachable, off, all.used, all.slots, len(all.jobs), len(r.Waiting))
}

type totals struct {
	names                       []string
	loads                       []float64
	jobs                        map[string]bool
	reachable, off, used, slots int
}

func total(nodes []Node) totals {
	sum := totals{jobs: map[string]bool{}}
	for _, node := range nodes {
		sum.names, sum.used, sum.slots = append(sum.names, node.Name), sum.used+node.Used, sum.slots+node.Slots
		if node.Reachable {
			sum.reachable++
		} else if node.Off != nil {
			sum.off++
		}
		if node.Load != nil {
			sum.loads = append(sum.loads, *node.Load)
		}
		for _, job := range node.Jobs {
			sum.jobs[fmt.Sprint(job.ID, ".", job.Task)] = true
		}
	}
	return sum
}

func loadRange(loads []float64) string {
	if len(loads) == 0 {
		return "-"
	}
	low, high := fmt.Sprintf("%.2f", slices.Min(loads)), fmt.Sprintf("%.2f", slices.Max(loads))
	if low == high {
		return low
	}
	return low + "-" + high
}
