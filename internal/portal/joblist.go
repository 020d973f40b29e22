package portal

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/racks"
	sge "muster/sge-port"
	"muster/sge-port/story"
	"muster/sge-port/units"
)

const fewestListed, mostListed = 50, 5000

// queuedJob is a row of the list: a job, or all tasks of an array.
type queuedJob struct {
	sge.Job
	Status, Tone string
	Since        time.Time
}

func summarize(entries []sge.Job) (jobs []queuedJob) {
	counts := map[int]map[string]int{}
	for _, entry := range entries {
		if counts[entry.ID] == nil {
			counts[entry.ID] = map[string]int{}
			jobs = append(jobs, queuedJob{Job: entry, Since: cmp.Or(entry.Started.Time, entry.Submitted.Time)})
		}
		counts[entry.ID][entry.Doing()] += max(units.Tasks(entry.Task).Len(), 1)
	}
	for i := range jobs {
		job, count := &jobs[i], counts[jobs[i].ID]
		words := racks.SortedKeys(count)
		for i, word := range words {
			if job.Task != "" {
				words[i] = strconv.Itoa(count[word]) + " " + word
			}
		}
		if job.Status = strings.Join(words, ", "); count["error"] > 0 {
			job.Tone = "failed"
		} else if count["running"] > 0 {
			job.Tone = "running"
		}
	}
	slices.SortFunc(jobs, func(a, b queuedJob) int { return b.ID - a.ID })
	return jobs
}

func (p *Portal) listJobs(w http.ResponseWriter, request *http.Request) error {
	count, _ := strconv.Atoi(request.URL.Query().Get("count"))
	count = min(max(count, fewestListed), mostListed)
	var list struct {
		Queued   []queuedJob
		InQueue  int
		Ended    []story.Story
		More     int
		Warnings []string
		Absent   string
	}
	entries, queueErr := p.cell.JobsOf(request.Context(), p.User)
	isQueued := map[int]bool{}
	for _, entry := range entries {
		isQueued[entry.ID] = true
	}
	ended, endedErr := story.Local().Recent(request.Context(), p.User, count, func(id int) bool { return isQueued[id] })
	if _, list.Absent, _ = accountingFiles(); list.Absent != "" && len(ended) == 0 && queueErr == nil {
		ended, endedErr = p.recorded(count, isQueued), nil
	}
	for _, err := range []error{queueErr, endedErr} {
		if err != nil {
			list.Warnings = append(list.Warnings, err.Error())
		}
	}
	list.Queued, list.InQueue, list.Ended = summarize(entries)[:min(len(isQueued), count)], len(isQueued), ended
	if count < mostListed && (len(isQueued) > count || len(ended) == count) {
		list.More = 10 * count
	}
	return p.show(w, http.StatusOK, "jobs", page{Title: "Jobs", Tab: "jobs", Data: list})
}

// tone names the colour of a job's status.
func tone(job story.Story) string {
	switch {
	case job.Outcome == story.Succeeded:
		return "done"
	case job.Cause == "error", job.State == story.Ended && job.Outcome != story.Deleted && job.Outcome != story.Unknown:
		return "failed"
	}
	return string(job.State)
}
