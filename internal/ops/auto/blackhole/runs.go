package blackhole

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"muster/internal/ops/auto/round"
	"muster/racks"
	"muster/sge-port/accounting"
)

// window is how far back the evidence goes.
const window = racks.LongestKeepFailed

const couldNotStart = "could not start"

// family takes a user's jobs for alike if their names differ only in digits, as those of a workflow do.
func family(owner, name string) string {
	return owner + " " + strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}

// recentRuns gives the runs of the window that say something of their nodes, from qmaster's records and the queue.
func recentRuns(r *round.Round) ([]run, error) {
	paths, since := accounting.PathsOn(r.Site.Platform), r.Now.Add(-window).Unix()
	records, err := paths.Latest(since)
	if err != nil {
		return nil, err
	}
	var runs []run
	var failedAt map[[2]int]int64
	for _, record := range records {
		found := run{node: record.Node, family: family(record.Owner, record.Name), id: record.ID, task: record.Task, started: time.Unix(record.Started, 0), owner: record.Owner}
		switch {
		// A job on several nodes may have failed for any of them.
		case record.Slots > 1 && record.Environment != "smp" && !record.Succeeded():
			continue
		case record.Succeeded():
		case record.FailedToStart():
			if failedAt == nil {
				if failedAt, err = timesOfFailures(paths, since); err != nil {
					return nil, err
				}
			}
			found.failed, found.how = true, couldNotStart
			found.started = time.Unix(failedAt[[2]int{record.ID, max(record.Task, 1)}], 0)
		case record.FailedByItself() && record.Seconds <= int64(quick.Seconds()):
			found.failed, found.how = true, fmt.Sprintf("exit status %d", record.ExitStatus)
		default:
			continue
		}
		if found.started.Unix() >= since || record.Ended >= since {
			runs = append(runs, found)
		}
	}
	for _, node := range r.Nodes {
		for _, job := range node.State.Jobs {
			if task, _ := strconv.Atoi(job.Task); r.Now.Sub(job.Started.Time) > quick && !job.IsStarting() && !node.State.Queue.Lost {
				runs = append(runs, run{node: node.Name, family: family(job.Owner, job.Name), id: job.ID, task: task, started: job.Started.Time})
			}
		}
	}
	return runs, nil
}

// timesOfFailures reads qmaster's log, since the record of a run that could not start has no time.
func timesOfFailures(paths accounting.Paths, since int64) (map[[2]int]int64, error) {
	events, err := paths.Events(0, since)
	times := map[[2]int]int64{}
	for _, event := range events {
		if key := [2]int{event.ID, event.Tasks.First()}; event.Kind == accounting.Failed {
			times[key] = max(times[key], event.Time)
		}
	}
	return times, err
}

func (r run) number() string {
	if r.task == 0 {
		return strconv.Itoa(r.id)
	}
	return fmt.Sprintf("%d.%d", r.id, r.task)
}
