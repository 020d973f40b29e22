package sge

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"muster/sge-port/units"
)

// explainer holds what is known of the cell at one moment. Jobs of one kind share its work, so a long queue costs little more than a short one.
type explainer struct {
	snapshot
	rules       rules
	counters    map[string]resources // by host
	consumables map[string]bool
	details     map[int]details
	asleep      map[string]bool // the queues that power saving can open
	windows     []window

	jobsOn                    map[string][]request // the running ones by node, and each once under globalHost
	heldByUser, heldByProject map[string]int
	timeLimits                []time.Duration // each that a queue has

	selected map[string][]instance // by qselect's arguments
	pools    map[string]*pool
	verdicts map[string]verdict
}

// explain answers for the waiting jobs that are wanted. It keeps what it reads in e, which may start with some jobs' details.
func (c Cell) explain(ctx context.Context, e *explainer, wanted func(request) bool) ([]Answer, error) {
	answers, now := []Answer{}, e.snapshot
	if !slices.ContainsFunc(now.Waiting, wanted) {
		return answers, nil
	}
	err := e.read(ctx, c, wanted)
	if err != nil {
		return nil, err
	}
	var line []contender
	found, places := make([]verdict, len(now.Waiting)), make([]int, len(now.Waiting))
	pools := make([]*pool, len(now.Waiting))
	var unexplained []int
	for i, job := range now.Waiting {
		if found[i] = whyNotEligible(job, e.details[job.ID], e.rules.locked); found[i].cause != "" {
			continue
		}
		if pools[i], err = e.poolOf(ctx, c, job); err != nil {
			return nil, err
		}
		if found[i] = e.whyNoCapacity(job, pools[i]); found[i].isInLine() {
			places[i], line = len(line), append(line, contender{job, pools[i]})
		}
		if found[i].cause == "" && wanted(job) {
			unexplained = append(unexplained, job.ID)
		}
	}
	for _, other := range line[:min(len(line), mostPlanned)] {
		unexplained = append(unexplained, other.ID)
	}
	if err := e.readDetails(ctx, c, unexplained); err != nil {
		return nil, err
	}
	starts := e.reservations(line, time.Now())
	for i, job := range now.Waiting {
		if !wanted(job) {
			continue
		}
		answer := Answer{Job: job.Job, Cause: found[i].cause, Text: found[i].text}
		if found[i].isInLine() {
			answer.placeInLine(line[:places[i]], starts, func() verdict { return e.whyPassedOver(job, pools[i], line[:places[i]]) })
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

// contender is a job that needs only its turn.
type contender struct {
	request
	pool *pool
}

func (v verdict) isInLine() bool {
	return slices.Contains([]string{"", "busy", "memory", "resource", "short-slots", "maintenance"}, v.cause)
}

// placeInLine completes the answer for a contender.
func (a *Answer) placeInLine(ahead []contender, starts map[int]time.Time, passedOver func() verdict) {
	switch {
	case a.Cause == "":
		found := passedOver()
		a.Cause, a.Text = found.cause, found.text
	case a.Cause == "short-slots", a.Cause == "maintenance":
	case len(ahead) == 0:
		a.Text = slices.Concat(a.Text, say("It is first in line."))
	default:
		a.Text = slices.Concat(a.Text, say("It is behind %s. Those who have used the least lately go first.", units.Count(len(ahead), "waiting job")))
	}
	switch start, reserved := starts[len(ahead)]; {
	case !reserved || a.Cause == "other":
	case start.IsZero():
		a.Text = slices.Concat(a.Text, say("No start can be estimated, since it waits for a job that has no time limit."))
	default:
		a.EstimatedStart = start
		a.Text = slices.Concat(a.Text, say("It should start by %s, in %s: sooner if jobs end early, later if another gets ahead of it.",
			start.Add(time.Minute-1).Format("2006-01-02 15:04"), units.Span(time.Until(start).Round(time.Minute))))
	}
}

func newExplainer(now snapshot, known map[int]details) *explainer {
	return &explainer{
		snapshot: now, details: known, jobsOn: map[string][]request{}, heldByUser: map[string]int{}, heldByProject: map[string]int{},
		consumables: map[string]bool{}, selected: map[string][]instance{}, pools: map[string]*pool{}, verdicts: map[string]verdict{},
	}
}

// readDetails asks only about the jobs that it has not.
func (e *explainer) readDetails(ctx context.Context, c Cell, ids []int) error {
	more, err := c.details(ctx, slices.DeleteFunc(ids, func(id int) bool { return e.details[id].ID == id }))
	maps.Copy(e.details, more)
	return err
}

func (e *explainer) read(ctx context.Context, c Cell, wanted func(request) bool) error {
	now, places := e.snapshot, map[string]int{}
	for _, q := range now.Instances {
		e.jobsOn[q.node()] = append(e.jobsOn[q.node()], q.Jobs...)
		if !slices.Contains(e.timeLimits, q.timeLimit()) {
			e.timeLimits = append(e.timeLimits, q.timeLimit())
		}
		for _, job := range q.Jobs {
			e.heldByUser[job.Owner] += job.Slots
			e.heldByProject[job.Project] += job.Slots
			if place, seen := places[job.Spec()]; seen {
				e.jobsOn[globalHost][place].Slots += job.Slots
			} else {
				places[job.Spec()], e.jobsOn[globalHost] = len(e.jobsOn[globalHost]), append(e.jobsOn[globalHost], job)
			}
		}
	}
	var group errgroup.Group
	group.Go(func() error { return e.readAsleep(ctx, c) })
	group.Go(func() (err error) { e.rules, err = c.rules(ctx); return err })
	group.Go(func() (err error) {
		e.counters, err = c.counters(ctx, now.Waiting)
		for _, left := range e.counters {
			for _, counter := range left {
				e.consumables[counter.Name] = true
			}
		}
		return err
	})
	group.Go(func() error {
		var timed snapshot // the jobs with -a
		if err := c.qstat(ctx, &timed, "-s", "ha", "-u", "*"); err != nil {
			return err
		}
		var ids []int
		for _, job := range timed.Waiting {
			ids = append(ids, job.ID)
		}
		for _, job := range now.Waiting {
			if strings.Contains(job.State, "E") && wanted(job) {
				ids = append(ids, job.ID)
			}
		}
		return e.readDetails(ctx, c, ids)
	})
	err := group.Wait()
	e.windows = e.rules.windows()
	return err
}
