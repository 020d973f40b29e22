package sge

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/command"
	"muster/internal/platform"
	"muster/racks"
	"muster/racks/nodeset"
)

// Answer says why a job waits.
type Answer struct {
	Job
	// Cause is one of: running, error, dependency, held, start-time, locked, project, time-limit, too-big, nodes-out,
	// user-cap, project-cap, busy, memory, resource, short-slots, reserved, other.
	Cause string `json:"cause"`
	// Text is a few sentences, a line each.
	Text []string `json:"text"`
}

// JobNumber reads a job's number as qsub -terse prints it, which is 7.1-10:1 for an array. It is below 1 for other text.
func JobNumber(text string) int {
	number, _, _ := strings.Cut(text, ".")
	id, _ := strconv.Atoi(number)
	return id
}

// WhyForCaller is Why for the calling user, on this machine's cell. It does not read the site.
func WhyForCaller(ctx context.Context, ids []int) ([]Answer, error) {
	// os/user would not know an account from NIS.
	caller, err := command.Run(ctx, "id", "-un")
	if err != nil {
		return nil, err
	}
	return CellOf(&racks.Site{Platform: platform.This()}).Why(ctx, ids, strings.TrimSpace(caller))
}

// Why explains the jobs of these numbers, or with none, the owner's waiting jobs. It needs no rights.
func (c Cell) Why(ctx context.Context, ids []int, owner string) ([]Answer, error) {
	now := snapshot{selected: map[string][]instance{}}
	if err := c.qstat(ctx, &now, "-f", "-r", "-ext", "-u", "*", "-F", "mem_total,h_rt,"+longSlots); err != nil {
		return nil, err
	}
	var places []int
	var numbers []string
	for place, job := range now.Waiting {
		if slices.Contains(ids, job.ID) || len(ids) == 0 && job.Owner == owner {
			places, numbers = append(places, place), append(numbers, strconv.Itoa(job.ID))
		}
	}
	more, err := c.details(ctx, numbers)
	if err != nil {
		return nil, err
	}
	if len(places) > 0 {
		now.indexJobs()
		if now.rules, err = c.rules(ctx); err != nil {
			return nil, err
		}
		if now.counters, err = c.counters(ctx, now.Waiting); err != nil {
			return nil, err
		}
	}
	answers, canRun := []Answer{}, func(job request) bool { return c.canRun(ctx, job, now) }
	for _, place := range places {
		job := now.Waiting[place]
		answer := Answer{Job: job.Job}
		if answer.Cause, answer.Text = whyNotEligible(job, more[job.ID], now.rules.locked); answer.Cause == "" {
			allowed, err := c.allowed(ctx, job, now)
			if err != nil {
				return nil, err
			}
			if allowed, answer.Cause, answer.Text = now.rules.admitted(job, allowed); answer.Cause == "" {
				answer.Cause, answer.Text = now.whyNoCapacity(job, allowed, now.Waiting[:place], canRun, more[job.ID].remarks)
			}
		}
		answers = append(answers, answer)
	}
	for _, id := range ids {
		if slices.Contains(numbers, strconv.Itoa(id)) {
			continue
		}
		answer, running := now.running(id)
		if !running {
			return answers, fmt.Errorf("job %d is not in the queue; if it has ended, `qacct -j %[1]d` says how", id)
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

// canRun says that the site's rules let the job start one day.
func (c Cell) canRun(ctx context.Context, job request, now snapshot) bool {
	allowed, _ := c.allowed(ctx, job, now) // none after an error
	open, refusal, _ := now.rules.admitted(job, allowed)
	lacking, _ := now.whyNoResource(job, now.byNode(open), false)
	capped, _ := now.rules.whyCapped(job, nil)
	return refusal+lacking+capped == "" && !slices.Contains(now.rules.locked, job.Owner)
}

func (s snapshot) running(id int) (answer Answer, found bool) {
	var nodes []string
	for _, queue := range s.Instances {
		for _, job := range queue.Jobs {
			if job.ID == id {
				answer.Job, nodes = job.Job, append(nodes, queue.node())
			}
		}
	}
	answer.Task, answer.Cause, answer.Text = "", "running", say("It is not waiting: it has started on %s.", nodeset.Fold(nodes))
	return answer, len(nodes) > 0
}

// say formats sentences, a line each.
func say(format string, args ...any) []string {
	return strings.Split(fmt.Sprintf(format, args...), "\n")
}

// whyNotEligible finds what keeps the scheduler from even looking at the job.
func whyNotEligible(job request, more details, locked []string) (cause string, text []string) {
	before := slices.Concat(job.Predecessors, job.ArrayBefore)
	switch start := time.Unix(more.NotBefore, 0); {
	case strings.Contains(job.State, "E"):
		return "error", slices.Concat(say("It failed to start:"), firstFew(more.Errors),
			say("Fix that and run `qmod -cj %d` to try again, or delete it with `qdel %[1]d`.", job.ID))
	case slices.Contains(locked, job.Owner):
		return "locked", say("The account %s is locked or has expired.\nThe job keeps its place, and can start once an admin has unlocked the account.", job.Owner)
	case len(before) > 0:
		return "dependency", say("It waits for job %s to end.", strings.Join(before, " and "))
	case strings.Contains(job.State, "h"):
		return "held", say("It is on hold.\n`qrls %d` lifts a hold of your own; only an admin can lift an admin's.", job.ID)
	case start.After(time.Now()):
		return "start-time", say("It asked not to start before %s.", start.Format(time.DateTime))
	}
	return "", nil
}

// firstFew keeps a message for each of a thousand nodes or tasks from filling the screen.
func firstFew(lines []string) (few []string) {
	const shown = 5
	for _, line := range lines[:min(len(lines), shown)] {
		few = append(few, "  "+line)
	}
	if len(lines) > shown {
		few = append(few, fmt.Sprintf("  and %d more", len(lines)-shown))
	}
	return few
}
