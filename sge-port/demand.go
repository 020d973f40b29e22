package sge

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/sge-port/units"
)

// Demand is the waiting jobs that more nodes could help, and what there is for them.
type Demand struct {
	Needs []Need // in the scheduler's order
	// Left is what running jobs leave of each cap, and of each resource of the whole cluster.
	Left map[string]float64
}

// Need is a waiting job, or the waiting tasks of an array.
type Need struct {
	ID, FirstTask int
	// Kind is the same for the jobs of one owner that ask for the same.
	Kind  string
	Tasks int // that may start
	Held  int // the slots of the owner's running jobs
	Pool  *Pool

	// The rest is for each task.
	Slots     int
	OnOneNode bool
	Memory    float64 // for each slot
	Length    time.Duration
	Resources map[string]float64 // of its first node
	Shared    map[string]float64 // of the cluster, by the keys of Left
	Caps      []string           // the keys of Left that count its slots
}

// Pool is the nodes that would take a job, if they were on and had room.
type Pool struct{ Offers []Offer }

// Offer is what one node has for the jobs of a Pool.
type Offer struct {
	Node           string
	Slots, Used    int
	Memory, Booked float64
	Total, Free    map[string]float64 // of its counted resources
}

// Fitting is how many of the slots the node has memory for, once booked is taken.
func (o Offer) Fitting(slots int, memory, booked float64) int {
	return node{memory: o.Memory}.fitting(slots, memory, booked)
}

// noHelp lists the causes for waiting that no node which is started can remove.
var noHelp = []string{"too-big", "project", "time-limit", "nodes-out", "user-cap", "project-cap"}

// Demand counts the nodes of asleep as if they were on. qmaster keeps their memory, cores and counted resources,
// and forgets what their load sensors said, which asleep supplies.
func (c Cell) Demand(ctx context.Context, asleep map[string]Reported) (Demand, error) {
	now, err := c.snapshot(ctx)
	if err != nil || len(now.Waiting) == 0 {
		return Demand{}, err
	}
	e := newExplainer(now, map[int]details{})
	if err := e.read(ctx, c, func(request) bool { return false }); err != nil {
		return Demand{}, err
	}
	d := demander{explainer: e, cell: c, reported: asleep, offers: map[*pool]*Pool{}, Demand: Demand{Left: map[string]float64{}}}
	if err := d.prepare(ctx); err != nil {
		return Demand{}, err
	}
	for _, job := range now.Waiting {
		// Some tasks of an array may be free while others wait for another array. The state tells.
		job.ArrayBefore = nil
		if whyNotEligible(job, e.details[job.ID], e.rules.locked).cause != "" {
			continue
		}
		where, err := d.poolWithSensors(ctx, job)
		if err != nil {
			return Demand{}, err
		}
		if !slices.Contains(noHelp, e.whyNoCapacity(job, where).cause) {
			d.add(job, where)
		}
	}
	return d.Demand, nil
}

type demander struct {
	*explainer
	Demand
	cell      Cell
	reported  map[string]Reported
	complexes object
	offers    map[*pool]*Pool
	long      resources // of any queue that reports the slots left for long jobs
}

func (d *demander) prepare(ctx context.Context) (err error) {
	var names []string
	for name := range d.reported {
		names = append(names, name)
	}
	d.setAsleep(names)
	if i := slices.IndexFunc(d.Instances, func(q instance) bool { return q.Resources.has(longSlots) }); i >= 0 {
		d.long = d.Instances[i].Resources
	}
	var arrays []int
	for _, job := range d.Waiting {
		if job.Task != "" && !strings.ContainsAny(job.State, "hE") {
			arrays = append(arrays, job.ID)
		}
	}
	if err := d.readDetails(ctx, d.cell, arrays); err != nil {
		return err
	}
	d.complexes, err = d.cell.complexes(ctx)
	return err
}

func (d *demander) add(job request, where *pool) {
	tasks := units.Tasks(job.Task)
	need := Need{
		ID: job.ID, FirstTask: tasks.First(), Tasks: max(tasks.Len(), 1), Held: d.heldByUser[job.Owner], Pool: d.offersOf(where),
		Slots: max(job.Slots, 1), OnOneNode: job.Slots <= 1 || d.rules.onOneNode(job), Memory: job.memory(),
		Length: time.Duration(d.rules.plannedLength(job)+lookAhead) * time.Second, Resources: d.demand(job, ""), Shared: d.demand(job, globalHost),
	}
	need.Kind = fmt.Sprint(job.Owner, " ", where.key, " ", need.Slots, need.Memory, need.Resources, need.Shared)
	if !d.long.has(longSlots) {
		delete(need.Shared, longSlots)
	}
	for name := range need.Shared {
		if _, d.Left[name] = d.supply(name, globalHost); name == longSlots {
			d.Left[name] = d.long.amount(longSlots)
		}
	}
	capAt := func(key string, left int) { need.Caps, d.Left[key] = append(need.Caps, key), float64(left) }
	if limit, capped := d.rules.limit(userQuota, eachUserRule); capped {
		capAt("user "+job.Owner, limit-d.heldByUser[job.Owner])
	}
	if limit, capped := d.rules.limit(projectQuota, job.Project); capped {
		capAt("project "+job.Project, limit-d.heldByProject[job.Project])
	}
	if atOnce := d.details[job.ID].AtOnce; atOnce > 0 {
		capAt("array "+strconv.Itoa(job.ID), (atOnce-len(d.runningTasks(job.ID)))*need.Slots)
	}
	d.Needs = append(d.Needs, need)
}

func (d *demander) offersOf(where *pool) *Pool {
	if d.offers[where] != nil {
		return d.offers[where]
	}
	found, listed := &Pool{}, map[string]bool{}
	for _, n := range slices.Concat(where.usable, where.asleep) {
		if listed[n.name] { // one of its queues has opened before another
			continue
		}
		offer := Offer{Node: n.name, Slots: n.slots, Used: n.used, Memory: n.memory, Booked: n.booked}
		for _, counter := range d.counters[n.name] {
			if counter.Name == "slots" {
				continue
			} else if offer.Total == nil {
				offer.Total, offer.Free = map[string]float64{}, map[string]float64{}
			}
			offer.Total[counter.Name], offer.Free[counter.Name] = d.supply(counter.Name, n.name)
		}
		found.Offers, listed[n.name] = append(found.Offers, offer), true
	}
	d.offers[where] = found
	return found
}
