package story

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/sge-port/accounting"
	"muster/sge-port/units"
)

// group is the tasks with one status, and the story of the first.
type group struct {
	TaskGroup
	numbers []int
	first   Story
}

// tellArray adds up the tasks, and takes its words from the group that matters most.
func (t *trail) tellArray(story *Story, events eventIndex, now time.Time) {
	var groups []*group
	add := func(number int, task Story) *group {
		story.include(task)
		place := slices.IndexFunc(groups, func(g *group) bool { return g.State == task.State && g.Outcome == task.Outcome })
		if task.ShownTask = number; place < 0 {
			place, groups = len(groups), append(groups, &group{TaskGroup: TaskGroup{State: task.State, Outcome: task.Outcome}, first: task})
		}
		return groups[place]
	}
	count := func(g *group, number int) { g.Count, g.numbers = g.Count+1, append(g.numbers, number) }

	isRunning, waiting := map[int]bool{}, units.Tasks("")
	if t.queued != nil {
		for _, running := range t.queued.Running {
			task := Story{ID: story.ID}
			t.tellRunning(&task, running, now)
			number, _ := strconv.Atoi(running.Task)
			count(add(number, task), number)
			isRunning[number] = true
		}
		for _, answer := range t.queued.Waiting {
			task, tasks := Story{ID: story.ID}, units.Tasks(answer.Task)
			t.tellWaiting(&task, answer, t.runs[tasks.First()], now)
			g := add(tasks.First(), task)
			waiting = units.Tasks(strings.TrimPrefix(string(waiting+","+tasks), ","))
			g.Count, g.Tasks = waiting.Len(), waiting
		}
	}
	// A task that was lost and ended may have no record.
	ended := slices.Collect(maps.Keys(t.runs))
	for _, event := range t.events {
		if event.Kind == accounting.LostAndEnded {
			ended = append(ended, event.Tasks.First())
		}
	}
	slices.Sort(ended)
	for _, number := range slices.Compact(ended) {
		if last := t.runs[number]; !isRunning[number] && (last == nil || last.Failed == 0 || !waiting.Has(number)) {
			task := Story{ID: story.ID}
			if last != nil {
				t.tellEnded(&task, last, events.about(number))
			} else {
				task.State = Ended
			}
			task.addLoss(events.about(number))
			count(add(number, task), number)
		}
	}
	// The rest have left no record, as when they were deleted before they started.
	all := units.Tasks(t.submission.Tasks)
	rest := all.Len()
	for _, g := range groups {
		rest -= g.Count
		if slices.Sort(g.numbers); g.State != Waiting {
			g.Tasks = units.FoldTasks(g.numbers)
		}
	}
	if rest > 0 {
		task := Story{ID: story.ID}
		unrun := trail{submission: t.submission}
		unrun.tellOne(&task, 0, anyDeletion(t.events), now)
		g := add(all.First(), task)
		g.Count, g.Tasks = g.Count+rest, ""
	}
	story.sumUp(groups)
}

// anyDeletion takes the last qdel of any of the tasks for one of all.
func anyDeletion(events []accounting.Event) eventIndex {
	var index eventIndex
	for _, event := range events {
		if event.Tasks = ""; event.Kind == accounting.Deleted {
			index.ofMany = append(index.ofMany, event)
		}
	}
	return index
}

// include adds a task's figures to an array's.
func (s *Story) include(task Story) {
	if task.Slots > 0 {
		s.Requests, s.Slots, s.TimeLimitSeconds, s.MemoryAskedBytes = task.Requests, task.Slots, cmp.Or(task.TimeLimitSeconds, s.TimeLimitSeconds), task.MemoryAskedBytes
	}
	s.Project, s.Queue, s.Nodes = cmp.Or(s.Project, task.Project), cmp.Or(s.Queue, task.Queue), append(s.Nodes, task.Nodes...)
	if !task.Started.IsZero() && (s.Started.IsZero() || task.Started.Before(s.Started)) {
		s.Started = task.Started
	}
	if task.Ended.After(s.Ended) {
		s.Ended = task.Ended
	}
	s.WaitSeconds, s.RunSeconds = max(s.WaitSeconds, task.WaitSeconds), max(s.RunSeconds, task.RunSeconds)
	s.MemoryBytes, s.ResidentBytes = max(s.MemoryBytes, task.MemoryBytes), max(s.ResidentBytes, task.ResidentBytes)
	s.CPUSeconds, s.CoreSeconds, s.EarlierRuns = s.CPUSeconds+task.CPUSeconds, s.CoreSeconds+task.CoreSeconds, s.EarlierRuns+task.EarlierRuns
}

func (g *group) wentWrong() bool { return g.State == Ended && g.Outcome != Succeeded }

func (s *Story) sumUp(groups []*group) {
	rank := func(g *group) int {
		return slices.Index([]bool{g.wentWrong(), g.State == Running, g.State == Waiting, true}, true)
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Or(rank(a)-rank(b), b.Count-a.Count) })
	total, counts := 0, []string{}
	s.State = Ended
	for _, g := range groups {
		s.Tasks, total = append(s.Tasks, g.TaskGroup), total+g.Count
		counts = append(counts, fmt.Sprintf("%d %s", g.Count, status(g.State, g.Outcome)))
		if g.State == Running || g.State == Waiting && s.State == Ended {
			s.State = g.State
		}
	}
	s.Text = []string{fmt.Sprintf("It is an array of %s: %s.", units.Count(total, "task"), strings.Join(counts, ", "))}
	for _, g := range groups {
		if g.State == Waiting {
			s.Cause, s.EstimatedStart = g.first.Cause, g.first.EstimatedStart
		} else if !g.wentWrong() {
			continue
		}
		label := fmt.Sprintf("Task %d: ", g.first.ShownTask)
		if g.first.Started.IsZero() && g.Tasks == "" {
			label = "A task that did not run: "
		}
		s.Text = slices.Concat(s.Text, []string{label + g.first.Text[0]}, g.first.Text[1:])
		s.Next, s.Messages = append(s.Next, g.first.Next...), append(s.Messages, g.first.Messages...)
	}
	s.Next, s.ShownTask = slices.Compact(s.Next), groups[0].first.ShownTask
	if s.State == Ended {
		s.Outcome = groups[0].Outcome
	} else {
		s.Ended = time.Time{}
	}
}
