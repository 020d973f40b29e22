package blackhole

import (
	"context"
	"errors"
	"fmt"

	"muster/internal/ops/auto/round"
	"muster/internal/state/holds"
	"muster/racks"
	"muster/services/health"
	sge "muster/sge-port"
	"muster/sge-port/units"
)

// mostFailures stops a job that makes its nodes faulty, as by filling their disks, from going through the cluster.
const mostFailures = 3

// settleErrors deals with the jobs that wait in error. One that could not start, or that keep-failed.sh kept, runs again
// if its node is a black hole or fails its health checks. One that was kept on a sound node has simply failed, and leaves the queue when its time is up.
func settleErrors(ctx context.Context, r *round.Round, inError []sge.Job, runs []run) error {
	if len(inError) == 0 {
		return nil
	}
	var ids []int
	for _, job := range inError {
		ids = append(ids, job.ID)
	}
	cell := sge.CellOf(r.Site)
	kept, err := cell.KeptTasks(ctx, ids)
	if err != nil {
		return err
	}
	last, failures, faulty := map[[2]int]run{}, map[[2]int]int{}, map[string]*racks.Node{}
	for _, found := range runs {
		if key := [2]int{found.id, found.task}; found.failed {
			if failures[key]++; found.started.After(last[key].started) {
				last[key] = found
			}
		}
	}
	for _, node := range r.Nodes {
		// Such a node takes no job, so the next run is elsewhere.
		if node.Holds.Has(holds.BlackHole) || hasFault(node) {
			faulty[node.Name] = node.Node
		}
	}
	again, failed := map[string][]string{}, []string{}
	for _, job := range inError {
		for _, task := range tasksOf(job) {
			found, isKept := last[[2]int{job.ID, task}], kept[[2]int{job.ID, max(task, 1)}]
			switch number := (run{id: job.ID, task: task}).number(); {
			case faulty[found.node] != nil && (isKept || found.how == couldNotStart) && failures[[2]int{job.ID, task}] < mostFailures:
				again[found.node] = append(again[found.node], number)
			// A run that is not among the evidence has no time, and is not waited for.
			case isKept && r.Now.Sub(found.started) >= r.Site.Auto.KeepFailed.Duration:
				failed = append(failed, number)
			}
		}
	}
	for _, name := range racks.SortedKeys(again) {
		if !r.DryRun {
			err = errors.Join(err, cell.OnJobs(ctx, again[name], "qmod", "-cj"))
		}
		text := fmt.Sprintf("requeued %s that it had failed", units.Count(len(again[name]), "job"))
		err = errors.Join(err, r.Record([]*racks.Node{faulty[name]}, health.LostJobs, text))
	}
	if r.DryRun {
		return err
	}
	return errors.Join(err, cell.OnJobs(ctx, failed, "qdel"))
}

// tasksOf gives 0 for a job that is no array.
func tasksOf(job sge.Job) []int {
	if job.Task == "" {
		return []int{0}
	}
	return units.Tasks(job.Task).List()
}
