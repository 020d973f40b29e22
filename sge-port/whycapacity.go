package sge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"muster/sge-port/units"
)

// whyNoCapacity finds nothing wrong with a job that the free slots could hold.
func (e *explainer) whyNoCapacity(job request, where *pool) verdict {
	if where.refusal.cause != "" {
		return where.refusal
	}
	capped := e.whyCapped(job)
	key := fmt.Sprint(where.key, job.Slots, job.memory(), job.amount(longSlots), job.counted(), capped, len(e.reached(job)), job.length(0) == unlimited)
	found, known := e.verdicts[key]
	if !known {
		found = e.withWindows(job, where, capped, e.withAsleep(job, where, capped, e.narrow(job, where, capped)))
		e.verdicts[key] = found
	}
	return found
}

// narrow goes step by step from all that the pool has to what is free now. The first step at which the job does not fit is the cause.
func (e *explainer) narrow(job request, where *pool, capped verdict) verdict {
	need, memory, onOneNode := units.Count(job.Slots, "slot"), job.memory(), e.rules.onOneNode(job)
	limit := "the nodes that it may use have"
	if onOneNode {
		need, limit = need+" on one node", "no node has more than"
	}
	if most := capacity(where.all, onOneNode, func(n node) int { return n.slots }); most < job.Slots {
		return never("it needs %s, and %s %d.\nSubmit it again with fewer.", need, limit, most)
	}
	whenIdle := func(n node) int { return n.fitting(n.slots, memory, 0) }
	if capacity(where.all, onOneNode, whenIdle) < job.Slots {
		largest := slices.MaxFunc(where.all, func(a, b node) int { return cmp.Compare(a.memory, b.memory) })
		return never("it needs %s with %s of memory for each, and the largest node has %s.\nSubmit it again with a smaller -l h_vmem or mem_free.",
			need, units.Size(memory), units.Size(largest.memory))
	}
	if found := e.whyNoResource(job, where.all, false); found.cause != "" {
		return found
	} else if capped.cause == "too-big" {
		return capped
	}
	if capacity(where.usable, onOneNode, whenIdle) < job.Slots || e.whyNoResource(job, where.usable, false).cause != "" {
		return verdict{"nodes-out", slices.Concat(say("It needs %s, and cannot start until nodes are back in service:", need), firstFew(where.out))}
	} else if capped.cause != "" {
		return capped
	}
	if free := capacity(where.usable, onOneNode, func(n node) int { return max(n.slots-n.used, 0) }); free < job.Slots {
		return verdict{"busy", say("The nodes are busy: it needs %s, and running jobs leave %d.", need, free)}
	}
	if capacity(where.usable, onOneNode, func(n node) int { return n.fitting(n.slots-n.used, memory, n.booked) }) < job.Slots {
		return verdict{"memory", say("Slots are free, but running jobs have booked the memory: it needs %s for each slot.", units.Size(memory))}
	}
	if found := e.whyNoResource(job, where.usable, true); found.cause != "" {
		return found
	}
	if left := where.totals; job.amount(longSlots) > 0 && left.has(longSlots) && left.amount(longSlots) < float64(job.Slots) {
		return verdict{"short-slots", say("The free slots are kept for short jobs: it needs %s, and long jobs may take %.0f more.\n"+
			"If it is short, submit it again with -l h_rt=H:MM:SS.", need, left.amount(longSlots))}
	}
	return verdict{}
}

// capacity is how many slots a job could get if each node gave what slots says.
func capacity(nodes []node, onOneNode bool, slots func(node) int) (total int) {
	for _, n := range nodes {
		if onOneNode {
			total = max(total, slots(n))
		} else {
			total += slots(n)
		}
	}
	return total
}

// fitting is how many of the slots the node has memory for.
func (n node) fitting(slots int, memory, booked float64) int {
	if memory > 0 && n.memory > 0 {
		slots = int(min(float64(slots), (n.memory-booked)/memory))
	}
	return max(slots, 0)
}

// whyPassedOver explains a job that the free slots could hold. The scheduler does not name the job for which
// it keeps them, and to a parallel job it only says that too few slots are on offer.
func (e *explainer) whyPassedOver(job request, where *pool, ahead []contender) verdict {
	remarks := e.details[job.ID].remarks
	if len(remarks) == 0 {
		return verdict{"other", say("There are enough free slots for it, and the scheduler has not turned it down. It should start in a few seconds.")}
	}
	if slices.ContainsFunc(remarks, func(remark string) bool {
		return strings.Contains(remark, "reservation") || strings.Contains(remark, "only offers")
	}) {
		for _, other := range ahead[:min(len(ahead), mostPlanned)] {
			if where.overlaps(other.pool) {
				return verdict{"reserved", say("The free slots are being reserved for job %d of %s, which is ahead and needs %d.\n"+
					"A job may use them meanwhile if its -l h_rt shows that it will end in time.", other.ID, other.Owner, other.Slots)}
			}
		}
	}
	return verdict{"other", append(say("Slots are free, but the scheduler says:"), firstFew(remarks)...)}
}

func (p *pool) overlaps(other *pool) bool {
	if p == other {
		return true
	}
	names := make(map[string]bool, len(p.usable))
	for _, n := range p.usable {
		names[n.name] = true
	}
	return slices.ContainsFunc(other.usable, func(n node) bool { return names[n.name] })
}
