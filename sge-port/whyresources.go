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

// supply gives how much of a resource the host could offer if no job ran, and how much it can now.
func (e *explainer) supply(name, host string) (total, free float64) {
	left := e.counters[host]
	if !left.has(name) {
		return 0, 0
	}
	free = left.amount(name)
	total = free
	for _, job := range e.jobsOn[host] {
		total += job.Asked.amount(name)
	}
	return total, free
}

// whyNoResource finds a counted resource of which no node has enough: at all, or with isFree, now.
func (e *explainer) whyNoResource(job request, nodes []node, isFree bool) verdict {
	for _, asked := range job.counted() {
		holder, need, most, offering := "the nodes that it may use have at most", job.Asked.amount(asked.Name), 0.0, nodes
		if e.counters[globalHost].has(asked.Name) {
			holder, offering = "the cluster has", []node{{name: globalHost, slots: 1}}
		}
		idle := false // some node has enough of it, and no slot
		for _, n := range offering {
			if total, free := e.supply(asked.Name, n.name); !isFree {
				most = max(most, total)
			} else if n.used < n.slots {
				most = max(most, free)
			} else {
				idle = idle || free >= need
			}
		}
		switch number := strconv.FormatFloat(most, 'f', -1, 64); {
		case !e.consumables[asked.Name] || most >= need:
		case idle:
			return verdict{"busy", say("The nodes that have %s=%s to give are busy: running jobs hold their slots.", asked.Name, asked.Value)}
		case isFree:
			return verdict{"resource", say("Slots are free, but it needs %s=%s, and running jobs leave %s.", asked.Name, asked.Value, number)}
		default:
			return never("it needs %s=%s, and %s %s.", asked.Name, asked.Value, holder, number)
		}
	}
	return verdict{}
}
