package sge

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"muster/sge-port/accounting"
)

// Queued is a job that the scheduler still has.
type Queued struct {
	accounting.Submission
	Project  string
	Requests map[string]string
	Running  []RunningTask
	Waiting  []Answer
	// QueueLimits is what Cell.QueueLimits gives, if the queues had to be read anyway.
	QueueLimits map[string]map[string]string
}

// RunningTask is a running job, or a running task of an array. Its Slots are those on all its nodes.
type RunningTask struct {
	Job
	Queue string
	Nodes []string
	// CPU and Memory are the seconds and the most address space used so far, where Measured says that the node reports them.
	CPU, Memory float64
	Measured    bool
	// IsLost says that qmaster does not hear one of its nodes.
	IsLost bool
}

func (s snapshot) runningTasks(id int) (tasks []RunningTask) {
	places := map[string]int{}
	for _, q := range s.Instances {
		for _, job := range q.Jobs {
			if job.ID != id {
				continue
			}
			if place, seen := places[job.Task]; seen {
				tasks[place].Slots += job.Slots
			} else {
				places[job.Task], tasks = len(tasks), append(tasks, RunningTask{Job: job.Job, Queue: q.queue()})
			}
			task := &tasks[places[job.Task]]
			task.Nodes, task.IsLost = append(task.Nodes, q.node()), task.IsLost || q.Flags.Lost()
		}
	}
	return tasks
}

// Queued gives nil for a job that is not in the queue.
func (c Cell) Queued(ctx context.Context, id int) (*Queued, error) {
	found, err := c.details(ctx, []int{id})
	more, isQueued := found[id]
	if !isQueued {
		return nil, err
	}
	now, err := c.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	entries := slices.Clone(now.Waiting)
	for _, q := range now.Instances {
		entries = append(entries, q.Jobs...)
	}
	place := slices.IndexFunc(entries, func(job request) bool { return job.ID == id })
	if place < 0 {
		return nil, nil // it has just ended
	}
	entry := entries[place]
	job := &Queued{Submission: more.submission(), Project: entry.Project, Requests: map[string]string{}, Running: now.runningTasks(id)}
	if entry.Task != "" {
		job.Tasks = fmt.Sprintf("%d-%d:%d", more.First, more.Last, more.Step)
	}
	for _, asked := range entry.Asked {
		job.Requests[asked.Name] = asked.Value
	}
	more.measure(job.Running)
	e := newExplainer(now, found)
	if job.Waiting, err = c.explain(ctx, e, func(other request) bool { return other.ID == id }); e.rules.queues != nil {
		job.QueueLimits = limitsOf(e.rules.queues)
	}
	return job, err
}

func (d details) submission() accounting.Submission {
	// Of several paths, those for one host come first.
	last := func(paths []string) string { return append([]string{""}, paths...)[len(paths)] }
	return accounting.Submission{
		ID: d.ID, Time: d.Submitted, Owner: d.Owner, Name: d.Name,
		Directory: d.Directory, Command: d.Command, Output: last(d.Output), Errors: last(d.Errors), Joined: d.Joined,
	}
}

// measure reads the figures that our execd adds. The usual ones are what fair share charges, not what the job uses.
func (d details) measure(running []RunningTask) {
	byNumber := map[int]*RunningTask{}
	for i := range running {
		number, _ := strconv.Atoi(running[i].Task)
		byNumber[max(number, 1)] = &running[i]
	}
	for _, task := range d.Tasks {
		for _, f := range slices.Concat(task.Usage, task.Parts) {
			switch into := byNumber[task.Number]; {
			case into == nil:
			case f.Name == "acct_used_cpu":
				into.CPU, into.Measured = into.CPU+f.Value, true
			case f.Name == "used_maxvmem":
				into.Memory += f.Value
			}
		}
	}
}

// QueueLimits gives each queue's limits, such as h_rt, without those of single nodes.
func (c Cell) QueueLimits(ctx context.Context) (map[string]map[string]string, error) {
	names, err := c.list(ctx, queueKind.list)
	if err != nil {
		return nil, unanswered(err)
	}
	queues, err := c.dump(ctx, queueKind, names)
	return limitsOf(queues), err
}

func limitsOf(queues map[string]object) map[string]map[string]string {
	limits := map[string]map[string]string{}
	for name, queue := range queues {
		limits[name] = map[string]string{}
		for _, line := range queue {
			if queueLimit.MatchString(line.name) {
				limits[name][line.name], _ = splitOverrides(line.value)
			}
		}
	}
	return limits
}
