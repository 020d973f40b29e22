package sge

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"muster/sge-port/units"
)

// The scheduler tells its reservations to no client. It can log them, but then writes a line for each running job in each run.
// So they are worked out again here, by its rule: a job that cannot start now gets the first time from which all that it needs stays free.
// A gap before that is not reserved, though the job may take it when it comes. The gap before a maintenance window
// is counted all the same, since a window may be months away.

const (
	// mostPlanned bounds how far down the line this goes, whatever max_reservation is.
	mostPlanned = 200
	// durationOffset is what the scheduler adds to each time limit, for the job's start and end.
	durationOffset = 60
	// unlimited is the seconds that a job with no time limit is taken to last. It is further off than any start worth telling.
	unlimited = 100 * 365 * 24 * 3600
)

// booking is what a job holds of one host, from a Unix time until before another.
type booking struct {
	from, to int64
	slots    int
	memory   float64
	counted  map[string]float64
}

// calendar has the bookings of each node, and those of the cluster's own resources under globalHost.
type calendar map[string][]booking

// peak is the most that the host's bookings take at once between the times.
func (c calendar) peak(host string, from, to int64, amount func(*booking) float64) (most float64) {
	bookings := c[host]
	at := func(moment int64) (sum float64) {
		for i := range bookings {
			if b := &bookings[i]; b.from <= moment && moment < b.to {
				sum += amount(b)
			}
		}
		return sum
	}
	most = at(from)
	for _, b := range bookings {
		if from < b.from && b.from < to {
			most = max(most, at(b.from))
		}
	}
	return most
}

// length is the job's seconds in the calendar. A running job is also bound by its queue's limit.
func (r request) length(queueLimit time.Duration) int64 {
	seconds := int64(unlimited)
	for _, limit := range []time.Duration{units.Duration(r.Asked.text("h_rt")), units.Duration(r.Asked.text("s_rt")), queueLimit} {
		if limit > 0 {
			seconds = min(seconds, int64(limit.Seconds())+durationOffset)
		}
	}
	return seconds
}

// demand gives what the job takes of the host's counted resources.
func (e *explainer) demand(job request, host string) map[string]float64 {
	amounts := map[string]float64{}
	for _, asked := range job.counted() {
		if e.consumables[asked.Name] && e.counters[globalHost].has(asked.Name) == (host == globalHost) {
			amounts[asked.Name] = job.Asked.amount(asked.Name)
		}
	}
	if host == globalHost && job.amount(longSlots) > 0 {
		amounts[longSlots] = job.amount(longSlots) * float64(job.Slots)
	}
	return amounts
}

// planner places jobs in a calendar.
type planner struct {
	*explainer
	calendar
	now      int64
	longHeld float64
}

func (e *explainer) newPlanner(now time.Time) *planner {
	p := &planner{explainer: e, calendar: calendar{}, now: now.Unix()}
	ends := map[string]int64{}
	for _, q := range e.Instances {
		for _, job := range q.Jobs {
			// One that has outrun its limit is about to be killed.
			end := max(job.Started.Unix()+job.length(q.timeLimit()), p.now+durationOffset)
			ends[job.Spec()] = end
			p.calendar[q.node()] = append(p.calendar[q.node()], booking{p.now, end, job.Slots, job.amount(bookedMemory) * float64(job.Slots), e.demand(job, q.node())})
		}
	}
	// Jobs that end together share a booking, since the cluster's list would otherwise be as long as the queue.
	byEnd := map[int64]map[string]float64{}
	for _, job := range e.jobsOn[globalHost] {
		end := min(ends[job.Spec()], p.now+unlimited/2)
		for name, amount := range e.demand(job, globalHost) {
			if byEnd[end] == nil {
				byEnd[end] = map[string]float64{}
				p.calendar[globalHost] = append(p.calendar[globalHost], booking{from: p.now, to: end, counted: byEnd[end]})
			}
			if byEnd[end][name] += amount; name == longSlots {
				p.longHeld += amount
			}
		}
	}
	return p
}

// reservations gives the start of each job that the scheduler has reserved for, by its place in the line.
// The time is zero if that start hangs on a job with no time limit.
func (e *explainer) reservations(line []contender, now time.Time) map[int]time.Time {
	p, starts := e.newPlanner(now), map[int]time.Time{}
	left, _ := strconv.Atoi(e.rules.scheduler.get("max_reservation"))
	turns := mostPlanned
	for place, job := range line {
		// Each task of an array takes a reservation.
		for task := 0; task < max(units.Tasks(job.Task).Len(), 1) && left > 0 && turns > 0; task++ {
			turns--
			start, nodes := p.earliest(job)
			if nodes == nil || start > p.now && !e.details[job.ID].Reserves {
				break
			}
			if p.book(job.request, start, nodes); start == p.now {
				continue
			}
			if left--; task == 0 && start-p.now < unlimited/4 {
				starts[place] = time.Unix(start, 0)
			} else if task == 0 {
				starts[place] = time.Time{}
			}
		}
	}
	return starts
}

// share is a job's slots on one node.
type share struct {
	node  string
	slots int
}

func (p *planner) book(job request, start int64, nodes []share) {
	end := start + job.length(0)
	p.calendar[globalHost] = append(p.calendar[globalHost], booking{from: start, to: end, counted: p.demand(job, globalHost)})
	for i, s := range nodes {
		b := booking{start, end, s.slots, job.memory() * float64(s.slots), nil}
		if i == 0 {
			b.counted = p.demand(job, s.node)
		}
		p.calendar[s.node] = append(p.calendar[s.node], b)
	}
}

// hasFree says that the host has these amounts throughout.
func (p *planner) hasFree(host string, amounts map[string]float64, where *pool, from, to int64) bool {
	for name, amount := range amounts {
		total, _ := p.supply(name, host)
		if name == longSlots {
			if total = math.Inf(1); where.totals.has(longSlots) {
				total = where.totals.amount(longSlots) + p.longHeld
			}
		}
		if p.peak(host, from, to, func(b *booking) float64 { return b.counted[name] })+amount > total {
			return false
		}
	}
	return true
}

// earliest sweeps through the times at which some node's offer changes, and looks again only at that node.
func (p *planner) earliest(job contender) (int64, []share) {
	type change struct {
		at   int64
		node int // -1 for the cluster
	}
	nodes, memory, length := job.pool.usable, job.memory(), p.rules.plannedLength(job.request)
	var changes []change
	note := func(host string, place int) {
		changes = append(changes, change{p.now, place}, change{p.now + 1, place})
		for _, b := range p.calendar[host] {
			changes = append(changes, change{b.to, place})
		}
		for _, w := range p.windows {
			changes = append(changes, change{max(w.lastStart(length)+1, p.now), place}, change{w.End.Unix(), place})
		}
	}
	note(globalHost, -1)
	for i, n := range nodes {
		note(n.name, i)
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.at, b.at), a.node-b.node) })
	changes = slices.Compact(changes)

	ofNode, ofCluster := p.demand(job.request, ""), p.demand(job.request, globalHost)
	// The first node must have the job's counted resources, and all of its slots if they are to be on one node.
	firstNeeds := 1
	if p.rules.onOneNode(job.request) {
		firstNeeds = job.Slots
	}
	offers, canBeFirst, offered, firsts := make([]int, len(nodes)), make([]bool, len(nodes)), 0, 0
	for i, c := range changes {
		end := p.untilWindow(c.at, length, math.MaxInt64)
		if c.at == p.now {
			end = p.now + job.length(0)
		}
		if c.node >= 0 {
			n := nodes[c.node]
			used := p.peak(n.name, c.at, end, func(b *booking) float64 { return float64(b.slots) })
			offer := n.fitting(n.slots-int(used), memory, p.peak(n.name, c.at, end, func(b *booking) float64 { return b.memory }))
			if p.isClosedTo(n.name, c.at, length) {
				offer = 0
			}
			offered, offers[c.node] = offered+offer-offers[c.node], offer
			if canBeFirst[c.node] {
				firsts--
			}
			if canBeFirst[c.node] = offer >= firstNeeds && p.hasFree(n.name, ofNode, job.pool, c.at, end); canBeFirst[c.node] {
				firsts++
			}
		}
		isLast := i+1 == len(changes) || changes[i+1].at > c.at
		if isLast && offered >= job.Slots && firsts > 0 && p.hasFree(globalHost, ofCluster, job.pool, c.at, end) {
			return c.at, fillUp(nodes, offers, slices.Index(canBeFirst, true), job.Slots)
		}
	}
	return 0, nil
}

// fillUp takes all that each node offers, until the job has its slots.
func fillUp(nodes []node, offers []int, first, slots int) (shares []share) {
	for i := range nodes {
		place := (first + i) % len(nodes)
		if taken := min(offers[place], slots); taken > 0 {
			shares, slots = append(shares, share{nodes[place].name, taken}), slots-taken
		}
	}
	return shares
}
