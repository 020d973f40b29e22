package sge

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Run is a job, or an array's task, that qmaster takes to be running.
type Run struct {
	Job
	Nodes []string // the first runs its script
}

// IsStarting says that no execd has yet said that it has the job. qmaster sends it again until one does.
func (j Job) IsStarting() bool { return strings.Contains(j.State, "t") }

// IsInError says that it waits for `qmod -cj`.
func (j Job) IsInError() bool { return strings.Contains(j.State, "E") }

// Runs lists them all.
func (c Cell) Runs(ctx context.Context) (runs []Run, _ error) {
	var document struct {
		Rows []struct {
			Job
			Instance string `xml:"queue_name"`
			Role     string `xml:"master"`
		} `xml:"queue_info>job_list"`
	}
	if err := c.qstat(ctx, &document, "-u", "*", "-g", "t", "-s", "rs"); err != nil {
		return nil, err
	}
	places := map[string]int{}
	for _, row := range document.Rows {
		place, seen := places[row.Spec()]
		if !seen {
			place, places[row.Spec()], runs = len(runs), len(runs), append(runs, Run{Job: row.Job})
		}
		_, host, _ := strings.Cut(row.Instance, "@")
		run, node := &runs[place], shortName(host)
		if row.Role == "MASTER" {
			run.Nodes = slices.Insert(slices.DeleteFunc(run.Nodes, func(other string) bool { return other == node }), 0, node)
		} else if !slices.Contains(run.Nodes, node) {
			run.Nodes = append(run.Nodes, node)
		}
	}
	return runs, nil
}

// The messages are those of reschedule.c.
var (
	requeued      = regexp.MustCompile(`Pushed rescheduling of (?:job|job-array task) ([\d.]+) `)
	notRerunnable = regexp.MustCompile(`(?m)([\d.]+) (?:is not restartable|is running in queue .* not rerunable|is a qsh|requests ckpt object|is already in deleted state)`)
)

// Requeue puts running jobs back in the queue, and leaves it to qmaster to say which are rerunnable.
// A job that is in neither list has ended meanwhile, or is what the error is about.
func (c Cell) Requeue(ctx context.Context, numbers []string) (done, refused []string, err error) {
	for batch := range slices.Chunk(numbers, batchSize) {
		said, fault := c.Run(ctx, append([]string{"qmod", "-rj"}, batch...)...)
		before := len(done) + len(refused)
		for _, match := range requeued.FindAllStringSubmatch(said, -1) {
			done = append(done, match[1])
		}
		for _, match := range notRerunnable.FindAllStringSubmatch(said, -1) {
			refused = append(refused, match[1])
		}
		if len(done)+len(refused) == before {
			err = errors.Join(err, fmt.Errorf("qmod -rj %s: %w", abridge(batch), errors.Join(fault, errors.New(strings.TrimSpace(said)))))
		}
	}
	return done, refused, err
}

// OnJobs runs a command such as qdel on the jobs, of which some may have ended meanwhile.
// Each is a word of its own, since 3.1,3.2 would be read as a list of job 3's tasks.
func (c Cell) OnJobs(ctx context.Context, numbers []string, argv ...string) (err error) {
	for batch := range slices.Chunk(numbers, batchSize) {
		if _, fault := c.Run(ctx, slices.Concat(argv, batch)...); fault != nil && !isHarmless.MatchString(fault.Error()) {
			err = errors.Join(err, fault)
		}
	}
	return err
}

// qmod -cj exits with 1 even when it works.
var isHarmless = regexp.MustCompile(`does not exist|do not exist|invalid queue or job|cleared error state|not in error state`)

// MailAddresses gives each job's first -M, or else its owner at the host that it came from.
func (c Cell) MailAddresses(ctx context.Context, ids []int) (map[int]string, error) {
	jobs, err := c.details(ctx, ids)
	addresses := map[int]string{}
	for id, job := range jobs {
		if len(job.Mail) > 0 {
			addresses[id] = job.Mail[0].User + "@" + job.Mail[0].Host
		}
	}
	return addresses, err
}

// keptMessage is what keep-failed.sh leaves as the job's error.
const keptMessage = "muster keeps this failed job"

// KeptTasks gives those of the jobs' tasks whose last error is that of keep-failed.sh. A job that is no array has the task 1.
func (c Cell) KeptTasks(ctx context.Context, ids []int) (map[[2]int]bool, error) {
	jobs, err := c.details(ctx, ids)
	kept := map[[2]int]bool{}
	for id, job := range jobs {
		for _, task := range job.Tasks {
			if last := len(task.Messages) - 1; last >= 0 && strings.Contains(task.Messages[last], keptMessage) {
				kept[[2]int{id, task.Number}] = true
			}
		}
	}
	return kept, err
}
