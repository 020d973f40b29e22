package simulation

import (
	"cmp"
	"slices"
	"time"

	"muster/internal/ops/powersave/plan"
)

// task is a job's part on one node.
type task struct {
	user, slots, gpus int
	end, limit        time.Duration
}

type waiting struct {
	Job
	id, started int
	kind        string
}

// schedule starts jobs in the order of their submission, on nodes that are on. The first few that must wait reserve
// the nodes that will be empty soonest, and later jobs use those only if their limits end in time.
func (s *simulation) schedule() {
	const mostReserved = 32
	var up []*node
	s.free = 0
	for _, n := range s.nodes {
		if n.reservedAt = never; n.State <= plan.Idle {
			up, s.free = append(up, n), s.free+Cores-n.Used
		}
	}
	var byEnd []*node
	reserved := 0
	s.queue = slices.DeleteFunc(s.queue, func(job *waiting) bool {
		for job.started < job.Tasks && s.start(job, up) {
			if job.started++; job.started == 1 {
				s.Waits[job.id-1] = s.now - job.Submit
			}
		}
		if job.started < job.Tasks && reserved < mostReserved && s.free > 0 {
			if reserved == 0 {
				byEnd = slices.SortedStableFunc(slices.Values(up), func(a, b *node) int { return cmp.Compare(a.emptyAt, b.emptyAt) })
			}
			reserved++
			reserve(job, byEnd)
		}
		return job.started == job.Tasks
	})
}

// start takes the most loaded nodes first, or with Spread the least.
func (s *simulation) start(job *waiting, up []*node) bool {
	if s.free < job.Slots {
		return false
	}
	var open []*node
	free := 0
	for _, n := range up {
		if room := Cores - n.Used; room > 0 && s.now+job.Limit <= n.reservedAt && (job.Slots > Cores || room >= job.Slots) && (!job.GPU || n.gpusUsed < n.gpus) {
			open, free = append(open, n), free+room
		}
	}
	if free < job.Slots {
		return false
	}
	slices.SortStableFunc(open, func(a, b *node) int {
		if s.Spread {
			return a.Used - b.Used
		}
		return b.Used - a.Used
	})
	for missing := job.Slots; missing > 0; open = open[1:] {
		n, part := open[0], task{user: job.User, slots: min(Cores-open[0].Used, missing), end: s.now + job.Run, limit: s.now + job.Limit}
		if job.GPU {
			part.gpus = 1
		}
		n.tasks, n.Used, n.gpusUsed, missing = append(n.tasks, part), n.Used+part.slots, n.gpusUsed+part.gpus, missing-part.slots
		n.emptyAt, n.nextEnd = max(n.emptyAt, part.limit), min(n.nextEnd, part.end)
	}
	s.free -= job.Slots
	s.held[job.User] += job.Slots
	return true
}

func reserve(job *waiting, byEnd []*node) {
	var taken []*node
	for _, n := range byEnd {
		if n.reservedAt != never || job.GPU && n.gpus == 0 {
			continue
		}
		if taken = append(taken, n); len(taken)*Cores >= job.Slots {
			for _, other := range taken {
				other.reservedAt = n.emptyAt
			}
			return
		}
	}
}

// endTasks says whether any of the node's has ended.
func (s *simulation) endTasks(n *node) bool {
	if s.now < n.nextEnd {
		return false
	}
	n.emptyAt, n.nextEnd = 0, never
	n.tasks = slices.DeleteFunc(n.tasks, func(t task) bool {
		if t.end <= s.now {
			n.Used, n.gpusUsed, s.held[t.user] = n.Used-t.slots, n.gpusUsed-t.gpus, s.held[t.user]-t.slots
			return true
		}
		n.emptyAt, n.nextEnd = max(n.emptyAt, t.limit), min(n.nextEnd, t.end)
		return false
	})
	return true
}
