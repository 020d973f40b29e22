package story

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	sge "muster/sge-port"
	"muster/sge-port/accounting"
)

// Scheduler is what a Reader asks of the cell.
type Scheduler interface {
	Queued(ctx context.Context, id int) (*sge.Queued, error)
	QueueLimits(ctx context.Context) (map[string]map[string]string, error)
}

// Reader finds stories. It needs no rights, and does not read the site.
type Reader struct {
	Scheduler Scheduler
	Paths     accounting.Paths
}

// Local gives this machine's.
func Local() Reader { return Reader{sge.LocalCell(), accounting.Here()} }

// ErrUnknown is wrapped by the error for a job or a task of which nothing is known.
var ErrUnknown = errors.New("is neither in the queue nor in the records")

// Story tells of the job, or with a task other than 0, of that task of an array.
// It costs up to a dozen of the scheduler's commands, and reads the records back to the job's submission.
func (r Reader) Story(ctx context.Context, id, task int) (Story, error) {
	story, submission, err := r.read(ctx, id, task)
	if err == nil {
		story.findFiles(ctx, submission)
	}
	return story, err
}

// PublicStory is Story without the Private part. It touches none of the owner's paths, which may be on a server that hangs.
func (r Reader) PublicStory(ctx context.Context, id, task int) (Story, error) {
	story, _, err := r.read(ctx, id, task)
	return story.Public(), err
}

func (r Reader) read(ctx context.Context, id, task int) (story Story, submission accounting.Submission, _ error) {
	// A job's record is written before it leaves the queue, so in this order it cannot be missed.
	queued, queueErr := r.Scheduler.Queued(ctx, id)
	if queued != nil && queueErr != nil {
		return story, submission, queueErr
	}
	submissions, submissionsErr := r.Paths.SubmissionsOf(id)
	job := trail{queued: queued, submission: submissions[id]}
	if queued != nil {
		if job.submission.Owner != queued.Owner {
			job.submission.Time = 0
		}
		// The scheduler has the paths as qalter left them, but resets the time when it puts a job back in the queue.
		submitted := cmp.Or(job.submission.Time, queued.Time)
		job.submission, job.submission.Time = queued.Submission, min(submitted, queued.Time)
	}
	records, recordsErr := r.Paths.RecordsOf(id, job.submission.Time)
	if job.addRecords(records); queued == nil && len(job.runs) == 0 && (job.submission.ID == 0 || queueErr != nil) {
		return story, submission, cmp.Or(queueErr, recordsErr, r.unknown(id))
	}
	var eventsErr, limitsErr error
	if queued == nil || len(job.runs) > 0 || queued.Tasks != "" {
		job.events, eventsErr = r.Paths.Events(id, job.submission.Time)
	}
	if queued != nil && queued.QueueLimits != nil {
		job.queueLimits = queued.QueueLimits
	} else if queueErr == nil {
		job.queueLimits, limitsErr = r.Scheduler.QueueLimits(ctx)
	}
	story, err := job.tell(task, time.Now())
	if err != nil {
		return story, submission, err
	}
	for _, err := range []error{queueErr, submissionsErr, recordsErr, eventsErr, limitsErr} {
		if err != nil {
			story.Warnings = append(story.Warnings, err.Error())
		}
	}
	return story, job.submission, nil
}

func (r Reader) unknown(id int) error {
	if files, _ := accounting.Series(r.Paths.Accounting); len(files) == 0 {
		return fmt.Errorf("job %d %w: %w", id, ErrUnknown, accounting.Missing(r.Paths.Accounting))
	}
	return fmt.Errorf("job %d %w", id, ErrUnknown)
}

// recentDays is how far back Recent looks.
const recentDays = 90

// Recent tells of up to so many of the jobs that ended last, the newest first. An empty owner is anyone.
// isQueued picks the jobs to leave out, since an array has records while it runs. The stories have no Private part,
// and that of a very large array may count only its last tasks.
func (r Reader) Recent(ctx context.Context, owner string, limit int, isQueued func(id int) bool) ([]Story, error) {
	now := time.Now()
	since := now.AddDate(0, 0, -recentDays).Unix()
	records, recordsErr := r.Paths.Recent(owner, 2*limit, since)
	jobs := map[int]*trail{}
	for id, list := range records {
		job := &trail{}
		if job.addRecords(list); len(job.runs) > 0 && !isQueued(id) {
			jobs[id] = job
		}
	}
	newest := func() []int {
		ids := slices.SortedFunc(maps.Keys(jobs), func(a, b int) int { return cmp.Or(cmp.Compare(jobs[b].lastSeen, jobs[a].lastSeen), b-a) })
		return ids[:min(len(ids), limit)]
	}
	if ids := newest(); len(ids) == limit && limit > 0 {
		since = jobs[ids[limit-1]].lastSeen
	}
	events, eventsErr := r.Paths.Events(0, since)
	// A job that was deleted while it waited is only in the log.
	var unrecorded []int
	for _, event := range events {
		if event.Kind == accounting.Deleted && records[event.ID] == nil && event.Time >= since && !isQueued(event.ID) {
			unrecorded = append(unrecorded, event.ID)
		}
	}
	submissions, submissionsErr := r.Paths.SubmissionsOf(unrecorded...)
	for id, submission := range submissions {
		if owner == "" || submission.Owner == owner {
			jobs[id] = &trail{submission: submission}
		}
	}
	for _, event := range events {
		if job := jobs[event.ID]; job != nil {
			if job.events = append(job.events, event); len(job.runs) == 0 {
				job.lastSeen = max(job.lastSeen, event.Time)
			}
		}
	}
	queueLimits, _ := r.Scheduler.QueueLimits(ctx) // the records are worth most when qmaster is down
	stories := []Story{}
	for _, id := range newest() {
		jobs[id].queueLimits = queueLimits
		story, _ := jobs[id].tell(0, now) // fails only for a task
		stories = append(stories, story.Public())
	}
	return stories, errors.Join(recordsErr, eventsErr, submissionsErr)
}
