package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/sge-port/story"
	"muster/sge-port/usage"
)

// caches hold what is read on request from the scheduler and its records. They outlive a snapshot.
type caches struct {
	stories   cache[storyKey, jobStory]
	ended     cache[string, endedJobs] // by owner
	timelines cache[usage.Period, *timeline]
}

// storyKey has the job's states in the snapshot, so that its page changes when the queue's does.
type storyKey struct {
	id, task int
	states   string
}

// jobStory is what `muster job` tells anyone but the job's owner.
type jobStory struct {
	story.Story
	Read time.Time `json:"read"`
}

type endedJobs struct {
	Jobs    []story.Story `json:"jobs"`
	Read    time.Time     `json:"read"`
	Warning string        `json:"warning,omitempty"` // what could not be read
}

// checkRecords fails where this machine's records, if it has any, are not the site's.
func (s *Snapshot) checkRecords() error {
	if s.Off(schedulerSource) {
		return refuse(http.StatusNotFound, "this site runs no scheduler")
	} else if !s.Probed {
		return refuse(http.StatusServiceUnavailable, "%s", s.NotProbed)
	}
	return nil
}

func (s *Snapshot) requestedStory(request *http.Request) (jobStory, error) {
	if err := s.checkRecords(); err != nil {
		return jobStory{}, err
	}
	number := strings.TrimSpace(cmp.Or(request.PathValue("job"), request.URL.Query().Get("job")))
	id, task, err := story.ParseNumber(number)
	if err != nil {
		return jobStory{}, refuse(http.StatusBadRequest, "%w", err)
	}
	return s.caches.stories.get(storyKey{id, task, s.statesOf(id, task)}, func(ctx context.Context) (jobStory, error) {
		told, err := s.records.PublicStory(ctx, id, task)
		if errors.Is(err, story.ErrUnknown) {
			return jobStory{}, refuse(http.StatusNotFound, "%w", err)
		} else if err != nil {
			return jobStory{}, refuse(http.StatusServiceUnavailable, "%w", err)
		}
		return jobStory{told, time.Now()}, nil
	})
}

// statesOf leaves out the other running tasks, if it is given one.
func (s *Snapshot) statesOf(id, task int) string {
	var states []string
	for _, job := range s.Jobs {
		if job.ID == id && (task == 0 || job.Waiting || job.Task == strconv.Itoa(task)) && !slices.Contains(states, job.State) {
			states = append(states, job.State)
		}
	}
	return strings.Join(states, " ")
}

func (s *Snapshot) endedJobs(owner string) (endedJobs, error) {
	if err := s.checkRecords(); err != nil {
		return endedJobs{}, err
	}
	return s.caches.ended.get(owner, func(ctx context.Context) (endedJobs, error) {
		queued := map[int]bool{}
		for _, job := range s.Jobs {
			queued[job.ID] = true
		}
		stories, err := s.records.Recent(ctx, owner, rowsPerPage, func(id int) bool { return queued[id] })
		ended := endedJobs{Jobs: stories, Read: time.Now()}
		if err != nil {
			ended.Warning = err.Error()
		}
		return ended, nil
	})
}

func jobPage(s *Snapshot, request *http.Request) (page, error) {
	told, err := s.requestedStory(request)
	if err != nil {
		return page{}, err
	}
	known := slices.DeleteFunc(slices.Clone(told.Nodes), func(name string) bool { return !s.HasNode(name) })
	body, err := render("job", struct {
		jobStory
		KnownNodes []string
	}{told, known})
	return page{Title: "Job " + told.Number(), Tab: "/queue", body: body}, err
}

// queueFilter is the heading that the queue and the list of ended jobs share.
type queueFilter struct{ User, State string }

func queuePage(s *Snapshot, request *http.Request) (page, error) {
	query := request.URL.Query()
	filter := queueFilter{query.Get("user"), query.Get("state")}
	switch filter.State {
	case "ended":
		return endedPage(s, filter)
	case "", "running", "waiting":
	default:
		return page{}, refuse(http.StatusBadRequest, "jobs are running, waiting or ended, not %q", filter.State)
	}
	jobs := slices.DeleteFunc(slices.Clone(s.Jobs), func(job *Job) bool {
		return (filter.User != "" && job.Owner != filter.User) || (filter.State != "" && job.Waiting != (filter.State == "waiting"))
	})
	body, err := render("queue", struct {
		Snapshot *Snapshot
		Filter   queueFilter
		Jobs     paged[*Job]
	}{s, filter, paginate(jobs, query)})
	return page{Title: "Queue", Tab: "/queue", body: body}, err
}

func endedPage(s *Snapshot, filter queueFilter) (page, error) {
	ended, err := s.endedJobs(filter.User)
	if err != nil {
		return page{}, err
	}
	body, err := render("ended", struct {
		endedJobs
		Filter queueFilter
	}{ended, filter})
	return page{Title: "Ended jobs", Tab: "/queue", body: body}, err
}
