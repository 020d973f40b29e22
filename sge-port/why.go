package sge

import (
	"context"
	"errors"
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
	// nodes-starting, maintenance, user-cap, project-cap, busy, memory, resource, short-slots, reserved, other.
	Cause string `json:"cause"`
	// Text is a few sentences, a line each.
	Text []string `json:"text"`
	// EstimatedStart is when the job's reservation begins, if it has one that time limits bound.
	EstimatedStart time.Time `json:"estimated_start,omitzero"`
}

// JobNumber reads a job's number as qsub -terse prints it, which is 7.1-10:1 for an array. It is below 1 for other text.
func JobNumber(text string) int {
	number, _, _ := strings.Cut(text, ".")
	id, _ := strconv.Atoi(number)
	return id
}

// Reason is the answer in one line.
func (a Answer) Reason() string {
	if len(a.Text) == 0 {
		return ""
	} else if line, goesOn := strings.CutSuffix(a.Text[0], ":"); goesOn {
		return line + "."
	}
	return a.Text[0]
}

// LocalCell gives this machine's cell, without reading the site.
func LocalCell() Cell { return CellOf(&racks.Site{Platform: platform.This()}) }

// Caller gives the name of the user who runs muster.
func Caller(ctx context.Context) (string, error) {
	// os/user would not know an account from NIS.
	name, err := command.Run(ctx, "id", "-un")
	return strings.TrimSpace(name), err
}

// Why explains the jobs of these numbers, or with none, the owner's waiting jobs, or with no owner either, all that wait. It needs no rights.
func (c Cell) Why(ctx context.Context, ids []int, owner string) ([]Answer, error) {
	now, err := c.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	asked := map[int]bool{}
	for _, id := range ids {
		asked[id] = true
	}
	answers, err := c.explain(ctx, newExplainer(now, map[int]details{}), func(job request) bool { return asked[job.ID] || len(ids) == 0 && (owner == "" || job.Owner == owner) })
	if err != nil {
		return nil, err
	}
	for _, answer := range answers {
		delete(asked, answer.ID)
	}
	for _, id := range ids {
		if !asked[id] {
			continue
		}
		if tasks := now.runningTasks(id); len(tasks) > 0 {
			answers = append(answers, started(tasks))
		} else {
			err = errors.Join(err, fmt.Errorf("job %d is not in the queue; if it has ended, `muster job %[1]d` says how", id))
		}
	}
	return answers, err
}

func started(tasks []RunningTask) Answer {
	var nodes []string
	for _, task := range tasks {
		nodes = append(nodes, task.Nodes...)
	}
	job := tasks[0].Job
	job.Task = ""
	return Answer{Job: job, Cause: "running", Text: say("It is not waiting: it has started on %s.", nodeset.Fold(nodes))}
}

// verdict is an Answer's cause and text. The zero one finds nothing wrong.
type verdict struct {
	cause string
	text  []string
}

func never(format string, args ...any) verdict {
	return verdict{"too-big", say("It can never start: "+format, args...)}
}

// say formats sentences, a line each.
func say(format string, args ...any) []string {
	return strings.Split(fmt.Sprintf(format, args...), "\n")
}

// whyNotEligible finds what keeps the scheduler from even looking at the job.
func whyNotEligible(job request, more details, locked []string) verdict {
	before := slices.Concat(job.Predecessors, job.ArrayBefore)
	switch start := time.Unix(more.NotBefore, 0); {
	case strings.Contains(job.State, "E"):
		return verdict{"error", slices.Concat(say("It failed to start:"), firstFew(more.errors()),
			say("Fix that and run `qmod -cj %d` to try again, or delete it with `qdel %[1]d`.", job.ID))}
	case slices.Contains(locked, job.Owner):
		return verdict{"locked", say("The account %s is locked or has expired.\nThe job keeps its place, and can start once an admin has unlocked the account.", job.Owner)}
	case len(before) > 0:
		return verdict{"dependency", say("It waits for job %s to end.", jobList(before))}
	case strings.Contains(job.State, "h"):
		return verdict{"held", say("It is on hold.\n`qrls %d` lifts a hold of your own; only an admin can lift an admin's.", job.ID)}
	case start.After(time.Now()):
		return verdict{"start-time", say("It asked not to start before %s.", start.Format(time.DateTime))}
	}
	return verdict{}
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

func jobList(ids []string) string {
	if len(ids) > 5 {
		return fmt.Sprintf("%s and %d more", strings.Join(ids[:4], ", "), len(ids)-4)
	}
	return strings.Join(ids, " and ")
}
