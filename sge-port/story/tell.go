package story

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	sge "muster/sge-port"
	"muster/sge-port/accounting"
	"muster/sge-port/units"
)

func (t *trail) tell(task int, now time.Time) (Story, error) {
	story := Story{ID: t.submission.ID, Task: task, Name: t.submission.Name, Owner: t.submission.Owner, Submitted: time.Unix(t.submission.Time, 0)}
	events := indexEvents(t.events)
	switch isArray := t.isArray(); {
	case task > 0 && !isArray:
		return story, fmt.Errorf("job %d is not an array, so its task %d %w", story.ID, task, ErrUnknown)
	case task > 0 && t.runs[task] == nil && !units.Tasks(t.submission.Tasks).Has(task):
		return story, fmt.Errorf("task %d of job %d %w", task, story.ID, ErrUnknown)
	case task == 0 && isArray:
		t.tellArray(&story, events, now)
	default:
		t.tellOne(&story, task, events, now)
		story.ShownTask = task
	}
	if t.queued != nil {
		story.Project = t.queued.Project
	}
	// The verifier adds these two, and the user knows nothing of them.
	story.Requests = maps.Clone(story.Requests)
	delete(story.Requests, "booked_memory")
	delete(story.Requests, "long_slots")
	slices.Sort(story.Nodes)
	story.Nodes = slices.Compact(story.Nodes)
	story.advise()
	return story, nil
}

// tellOne is for a job that is no array, or for one task.
func (t *trail) tellOne(story *Story, task int, events eventIndex, now time.Time) {
	last := t.runs[task]
	defer story.addLoss(events.about(task))
	if t.queued != nil {
		if last != nil {
			story.EarlierRuns = last.earlier + 1
		}
		for _, running := range t.queued.Running {
			if number, _ := strconv.Atoi(running.Task); number == task {
				t.tellRunning(story, running, now)
				return
			}
		}
		for _, answer := range t.queued.Waiting {
			if task == 0 || units.Tasks(answer.Task).Has(task) {
				t.tellWaiting(story, answer, last, now)
				return
			}
		}
	}
	if last != nil {
		t.tellEnded(story, last, events.about(task))
		return
	}
	story.State, story.Outcome = Ended, Unknown
	story.Text = []string{"It has left the queue, and no record says how. It may have been deleted or refused before it started, or its record may have been removed."}
	if deletion, isDeleted := events.about(task)[accounting.Deleted]; isDeleted {
		story.Outcome, story.Ended = Deleted, time.Unix(deletion.Time, 0)
		story.Text = []string{fmt.Sprintf("It was deleted by %s, with qdel, and has no record of a run.", deletion.Text)}
		story.WaitSeconds = max(deletion.Time-t.submission.Time, 0)
	}
}

// addLoss tells of the last time that the run went down with a node. qmaster knows that only as root's qmod or qdel.
func (s *Story) addLoss(events map[accounting.EventKind]accounting.Event) {
	if loss, isLost := events[accounting.LostAndEnded]; isLost && s.State == Ended {
		found := lostWithNode(loss)
		s.Outcome, s.Text, s.Next, s.Ended, s.ExitStatus = found.outcome, []string{found.text}, []string{found.next}, time.Unix(loss.Time, 0), nil
		if node, _, _ := strings.Cut(loss.Text, " "); len(s.Nodes) == 0 {
			s.Nodes, s.WaitSeconds = []string{node}, 0
		}
	} else if loss, isLost := events[accounting.LostAndRequeued]; isLost {
		s.Text = slices.Concat(s.Text, []string{fmt.Sprintf("An earlier run was lost when %s, and it was requeued at %s.", loss.Text, stamp(time.Unix(loss.Time, 0)))})
	}
}

func (s *Story) setLimits(l limits, slots int) {
	s.Requests, s.Slots = l.asked, slots
	s.TimeLimitSeconds, s.MemoryAskedBytes = int64(l.seconds("h_rt")), l.memoryAsked()*float64(slots)
}

func (t *trail) tellWaiting(story *Story, answer sge.Answer, last *run, now time.Time) {
	story.State, story.Cause, story.EstimatedStart = Waiting, answer.Cause, answer.EstimatedStart
	story.WaitSeconds = max(now.Unix()-t.submission.Time, 0)
	story.setLimits(limits{asked: t.queued.Requests}, answer.Slots)
	if story.Text = answer.Text; answer.Cause != "error" {
		return
	}
	story.Text = []string{answer.Reason()}
	for _, line := range answer.Text {
		if message, isQuoted := strings.CutPrefix(line, "  "); isQuoted {
			story.Messages = append(story.Messages, message)
		}
	}
	if last != nil {
		found := last.ending(limits{asked: t.queued.Requests}, nil)
		story.Text, story.Next, story.EarlierRuns = []string{found.text}, sentences(found.next), last.earlier
	}
	story.Next = append(story.Next, fmt.Sprintf("It waits until `qmod -cj %d` has it tried again, or `qdel %[1]d` deletes it.", story.ID))
}

func (t *trail) tellRunning(story *Story, task sge.RunningTask, now time.Time) {
	story.State, story.Queue, story.Nodes, story.Started = Running, task.Queue, slices.Clone(task.Nodes), task.Started.Time
	story.setLimits(limits{t.queued.Requests, t.queueLimits[task.Queue]}, task.Slots)
	story.WaitSeconds, story.RunSeconds = max(task.Started.Unix()-t.submission.Time, 0), max(now.Unix()-task.Started.Unix(), 0)
	if task.Measured {
		story.CPUSeconds, story.MemoryBytes, story.CoreSeconds = task.CPU, task.Memory, float64(story.RunSeconds)*float64(task.Slots)
	}
	switch left := story.TimeLimitSeconds - story.RunSeconds; {
	case task.IsLost:
		story.Text = []string{"The scheduler lists it as running, but has lost touch with a node that it is on."}
		story.Next = []string{"It goes on if the node is only cut off. If this lasts, tell the admin."}
	case strings.Contains(task.State, "d"):
		story.Text = []string{"It has been deleted, and is being killed."}
	case strings.ContainsAny(task.State, "sST"):
		story.Text = []string{"It is suspended. Its time limit still counts down."}
	case strings.Contains(task.State, "t"):
		story.Text = []string{"It is starting."}
	case story.TimeLimitSeconds > 0:
		story.Text = []string{fmt.Sprintf("It is running, and has %s left before its time limit.", units.Span(lengthOf(left)))}
	default:
		story.Text = []string{"It is running, with no time limit."}
	}
}

func (t *trail) tellEnded(story *Story, last *run, events map[accounting.EventKind]accounting.Event) {
	l := limits{last.Requests(), t.queueLimits[last.Queue]}
	found := last.ending(l, events)
	story.State, story.Outcome, story.Text, story.Next = Ended, found.outcome, sentences(found.text), sentences(found.next)
	story.Project, story.Queue, story.Nodes, story.EarlierRuns = last.Project, last.Queue, slices.Clone(last.nodes), last.earlier
	story.setLimits(l, last.Slots)
	if failure, failed := events[accounting.Failed]; failed && (found.outcome == NotStarted || found.outcome == NodeFailure) {
		story.Messages = []string{failure.Text}
	}
	if last.Started == 0 {
		story.Ended = time.Unix(max(events[accounting.Failed].Time, events[accounting.Deleted].Time, last.Submitted), 0)
		return
	}
	story.Started, story.Ended, story.ExitStatus = time.Unix(last.Started, 0), time.Unix(last.Ended, 0), &last.ExitStatus
	story.WaitSeconds, story.RunSeconds = max(last.Started-t.submission.Time, 0), last.Seconds
	story.CPUSeconds, story.CoreSeconds = last.CPU, float64(last.Seconds)*float64(last.Slots)
	story.MemoryBytes, story.ResidentBytes = last.Memory, last.Resident
}

func sentences(text string) []string {
	if text == "" {
		return nil
	}
	return []string{text}
}

// worthAdvice is the run time below which a job's waste costs nothing.
const worthAdvice = 600

// advise points out the requests that kept a job waiting, or nodes idle, for nothing.
func (s *Story) advise() {
	if s.RunSeconds < worthAdvice || s.State == Waiting {
		return
	}
	switch busy := s.CPUSeconds / cmp.Or(s.CoreSeconds, 1) * float64(s.Slots); {
	case s.CoreSeconds == 0:
	case s.Slots > 1 && busy < float64(s.Slots)/2:
		s.Next = append(s.Next, fmt.Sprintf("It kept about %.1f of its %d cores busy. Check that the program is told to use $NSLOTS of them, or ask for fewer.", busy, s.Slots))
	case busy > 1.5*float64(s.Slots):
		s.Next = append(s.Next, fmt.Sprintf("It kept about %.1f cores busy, but asked for %d. Ask for them with -pe smp.", busy, s.Slots))
	}
	if s.Outcome != Succeeded {
		return
	}
	if s.MemoryBytes > 0 && s.MemoryAskedBytes > max(4*s.MemoryBytes, 1<<30) {
		s.Next = append(s.Next, "It used under a quarter of the memory that it asked for. With less, it would fit on more nodes.")
	}
	if s.TimeLimitSeconds == 0 || s.TimeLimitSeconds > 4*s.RunSeconds {
		s.Next = append(s.Next, fmt.Sprintf("With a closer time limit, such as -l h_rt=%s, it could start sooner, in a gap between other jobs.",
			units.Clock(lengthOf(2*s.RunSeconds).Round(10*time.Minute))))
	}
}
