package sge

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"muster/racks"
)

// counters reads what is left on each host of its slots, and of the consumables that the jobs ask for.
func (c Cell) counters(ctx context.Context, jobs []request) (map[string]resources, error) {
	names := map[string]bool{"slots": true}
	for _, job := range jobs {
		for _, asked := range job.counted() {
			names[asked.Name] = true
		}
	}
	hosts, err := c.hostResources(ctx, racks.SortedKeys(names)...)
	for name, values := range hosts {
		hosts[name] = slices.DeleteFunc(values, func(value resource) bool { return !strings.HasSuffix(value.Dominance, "c") })
	}
	return hosts, err
}

// counted gives the requests that may be for the site's resources.
func (r request) counted() resources {
	return slices.DeleteFunc(slices.Clone(r.Asked), func(asked resource) bool {
		return slices.Contains(racks.BuiltInResources, asked.Name) || strings.HasPrefix(asked.Name, "muster_")
	})
}

// byNode makes one instance of each node's queues, since a host's own slots bound them together.
func (s snapshot) byNode(queues []instance) []instance {
	var nodes []instance
	places := map[string]int{}
	for _, q := range queues {
		q.Used = min(q.Used, q.Slots)
		if place, seen := places[q.node()]; seen {
			nodes[place].Slots, nodes[place].Used = nodes[place].Slots+q.Slots, nodes[place].Used+q.Used
		} else {
			places[q.node()], nodes = len(nodes), append(nodes, q)
		}
	}
	for i := range nodes {
		node := &nodes[i]
		node.Jobs = s.jobsOn[node.node()]
		if left := s.counters[node.node()]; left.has("slots") {
			total := int(left.amount("slots"))
			free := min(node.Slots-node.Used, max(total, 0))
			for _, job := range node.Jobs {
				total += job.Slots
			}
			node.Slots = min(node.Slots, total)
			node.Used = node.Slots - free
		}
	}
	return nodes
}

// supply gives how much of a resource the node could offer if no job ran, and how much it can now.
func (s snapshot) supply(name, node string) (total, free float64) {
	jobs, left := s.jobsOn[node], s.counters[node]
	if !left.has(name) {
		return 0, 0
	}
	free = left.amount(name)
	total = free
	for _, job := range jobs {
		total += job.Asked.amount(name)
	}
	return total, free
}

// whyNoResource finds a counted resource of which no node has enough: at all, or with isFree, now.
func (s snapshot) whyNoResource(job request, nodes []instance, isFree bool) (cause string, text []string) {
	for _, asked := range job.counted() {
		isCounted := false
		for _, left := range s.counters {
			isCounted = isCounted || left.has(asked.Name)
		}
		holder, need, most, offering := "the nodes that it may use have at most", job.Asked.amount(asked.Name), 0.0, nodes
		if s.counters[globalHost].has(asked.Name) {
			holder, offering = "the cluster has", []instance{{Name: globalHost, Slots: 1}}
		}
		idle := false // some node has enough of it, and no slot
		for _, node := range offering {
			if total, free := s.supply(asked.Name, node.node()); !isFree {
				most = max(most, total)
			} else if node.Used < node.Slots {
				most = max(most, free)
			} else {
				idle = idle || free >= need
			}
		}
		switch number := strconv.FormatFloat(most, 'f', -1, 64); {
		case !isCounted || most >= need:
		case idle:
			return "busy", say("The nodes that have %s=%s to give are busy: running jobs hold their slots.", asked.Name, asked.Value)
		case isFree:
			return "resource", say("Slots are free, but it needs %s=%s, and running jobs leave %s.", asked.Name, asked.Value, number)
		default:
			return "too-big", say("It can never start: it needs %s=%s, and %s %s.", asked.Name, asked.Value, holder, number)
		}
	}
	return "", nil
}

// indexJobs lists the running jobs by node, and each once under globalHost.
func (s *snapshot) indexJobs() {
	s.jobsOn = map[string][]request{}
	seen := map[string]bool{}
	for _, q := range s.Instances {
		s.jobsOn[q.node()] = append(s.jobsOn[q.node()], q.Jobs...)
		for _, job := range q.Jobs {
			if !seen[job.Spec()] {
				seen[job.Spec()], s.jobsOn[globalHost] = true, append(s.jobsOn[globalHost], job)
			}
		}
	}
}
