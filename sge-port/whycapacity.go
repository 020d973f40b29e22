package sge

import (
	"fmt"
	"slices"
	"strings"

	"muster/racks"
	"muster/racks/nodeset"
)

// whyNoCapacity narrows the cluster step by step, from all that it has to what is free now.
// The first step at which the job does not fit is the cause.
func (s snapshot) whyNoCapacity(job request, instances []instance, ahead []request, canRun func(request) bool, remarks []string) (cause string, text []string) {
	queues := s.byNode(instances)
	need, memory := count(job.Slots, "slot"), job.amount(bookedMemory)
	limit := "the nodes that it may use have"
	if job.onOneNode() {
		need, limit = need+" on one node", "no node has more than"
	}
	if most := job.capacity(queues, func(q instance) int { return q.Slots }); most < job.Slots {
		return "too-big", say("It can never start: it needs %s, and %s %d.\nSubmit it again with fewer.", need, limit, most)
	}
	whenIdle := func(q instance) int { return q.fitting(q.Slots, memory, 0) }
	if job.capacity(queues, whenIdle) < job.Slots {
		largest := 0.0
		for _, q := range queues {
			largest = max(largest, q.Resources.amount("mem_total"))
		}
		return "too-big", say("It can never start: it needs %s with %s of memory for each, and the largest node has %s.\nSubmit it again with a smaller -l h_vmem or mem_free.",
			need, size(memory), size(largest))
	}
	if cause, text := s.whyNoResource(job, queues, false); cause != "" {
		return cause, text
	}
	capCause, capText := s.rules.whyCapped(job, s.Instances)
	if capCause == "too-big" {
		return capCause, capText
	}
	open, out := inService(instances)
	usable := s.byNode(open)
	lacking, _ := s.whyNoResource(job, usable, false)
	if job.capacity(usable, whenIdle) < job.Slots || lacking != "" {
		return "nodes-out", slices.Concat(say("It needs %s, and cannot start until nodes are back in service:", need), firstFew(out))
	}
	if capCause != "" {
		return capCause, capText
	}

	ahead = slices.DeleteFunc(slices.Clone(ahead), func(other request) bool { return strings.ContainsAny(other.State, "hE") })
	line := "It is first in line."
	if len(ahead) > 0 {
		line = fmt.Sprintf("It is behind %s. Those who have used the least lately go first.", count(len(ahead), "waiting job"))
	}
	if free := job.capacity(usable, func(q instance) int { return max(q.Slots-q.Used, 0) }); free < job.Slots {
		return "busy", say("The nodes are busy: it needs %s, and running jobs leave %d.\n%s", need, free, line)
	}
	if job.capacity(usable, func(q instance) int { return q.fitting(q.Slots-q.Used, memory, q.booked()) }) < job.Slots {
		return "memory", say("Slots are free, but running jobs have booked the memory: it needs %s for each slot.\n%s", size(memory), line)
	}
	if cause, text := s.whyNoResource(job, usable, true); cause != "" {
		return cause, append(text, line)
	}
	if left := usable[0].Resources; job.amount(longSlots) > 0 && left.has(longSlots) && left.amount(longSlots) < float64(job.Slots) {
		return "short-slots", say("The free slots are kept for short jobs: it needs %s, and long jobs may take %.0f more.\n"+
			"If it is short, submit it again with -l h_rt=H:MM:SS.", need, left.amount(longSlots))
	}
	if wide, found := reserver(ahead, usable, canRun, remarks); found {
		return "reserved", say("The free slots are being reserved for job %d of %s, which is ahead and needs %d.\n"+
			"A job may use them meanwhile if its -l h_rt shows that it will end in time.", wide.ID, wide.Owner, wide.Slots)
	}
	if len(remarks) == 0 {
		return "other", say("There are enough free slots for it, and the scheduler has not turned it down. It should start in a few seconds.")
	}
	return "other", append(say("Slots are free, but the scheduler says:"), firstFew(remarks)...)
}

func (r request) onOneNode() bool { return r.Environment.Name == "smp" }

// capacity is how many slots the job could get if each queue gave what slots says.
func (r request) capacity(queues []instance, slots func(instance) int) (total int) {
	for _, q := range queues {
		if r.onOneNode() {
			total = max(total, slots(q))
		} else {
			total += slots(q)
		}
	}
	return total
}

// fitting is how many of the slots the node has memory for. One that never reported may have any.
func (i instance) fitting(slots int, memory, booked float64) int {
	if total := i.Resources.amount("mem_total"); memory > 0 && total > 0 {
		slots = min(slots, int((total-booked)/memory))
	}
	return max(slots, 0)
}

func (i instance) booked() (memory float64) {
	for _, job := range i.Jobs {
		memory += job.amount(bookedMemory) * float64(job.Slots)
	}
	return memory
}

func (list resources) has(name string) bool {
	return slices.ContainsFunc(list, func(r resource) bool { return r.Name == name })
}

// inService separates the queues that take jobs from the others, of which it gives a line for each cause.
func inService(queues []instance) (usable []instance, out []string) {
	nodes := map[string][]string{}
	for _, q := range queues {
		cause := "closed by the admin"
		switch {
		case q.Flags.InService():
			usable = append(usable, q)
			continue
		case q.Flags.Lost():
			cause = "down"
		case q.Flags.Failed() || q.Flags.LoadAlarm():
			cause = "faulty"
		}
		nodes[cause] = append(nodes[cause], q.node())
	}
	for _, cause := range racks.SortedKeys(nodes) {
		out = append(out, nodeset.Fold(nodes[cause])+": "+cause)
	}
	return usable, out
}

// reserver finds the job for which free slots are held. The scheduler does not name it,
// and to a parallel job it only says that too few slots are on offer.
func reserver(ahead []request, usable []instance, canRun func(request) bool, remarks []string) (request, bool) {
	refused := slices.ContainsFunc(remarks, func(remark string) bool {
		return strings.Contains(remark, "reservation") || strings.Contains(remark, "only offers")
	})
	for _, other := range ahead {
		fits := other.capacity(usable, func(q instance) int { return q.fitting(q.Slots, other.amount(bookedMemory), 0) }) >= other.Slots
		if refused && fits && canRun(other) {
			return other, true
		}
	}
	return request{}, false
}

func count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", number, noun)
}

func size(bytes float64) string {
	if bytes < 1<<30 {
		return fmt.Sprintf("%.0fM", bytes/(1<<20))
	}
	return fmt.Sprintf("%.1fG", bytes/(1<<30))
}
