package sge

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"muster/racks"
)

// A queue kills its jobs at its time limit. So a job that names no queue and states no h_rt is kept out of those
// whose limit is below all.q's, by a pattern as its -q. verify-job.sh adds it to new jobs, and this file to waiting ones.

// shorterQueues lists the queues that such a job avoids.
func shorterQueues(site *racks.Site) (queues []string) {
	usual := site.Queues[racks.DefaultQueue].MaxTime.Duration
	for _, name := range racks.SortedKeys(site.Queues) {
		if limit := site.Queues[name].MaxTime.Duration; limit > 0 && (usual == 0 || limit < usual) {
			queues = append(queues, name+".q")
		}
	}
	return queues
}

// steered gives the -q of a job that avoids the queues. It follows steer in verify-job.sh.
func (r request) steered(avoid []string) []string {
	named := strings.Join(slices.Concat(r.MasterQueues, r.SoftQueues, []string{r.Asked.text("qname")}), ",")
	if r.Asked.has("h_rt") || slices.ContainsFunc(avoid, func(queue string) bool { return strings.Contains(named, queue) }) {
		return r.Queues
	}
	pattern := "*"
	if len(avoid) > 0 {
		pattern = "!(" + strings.Join(avoid, "|") + ")"
	}
	if len(r.Queues) == 0 && len(avoid) > 0 {
		return []string{pattern}
	}
	queues := slices.Clone(r.Queues)
	for i, entry := range queues {
		if queue, _, _ := strings.Cut(entry, "@"); queue == "*" || strings.HasPrefix(queue, "!(") {
			queues[i] = pattern + entry[len(queue):]
		}
	}
	return queues
}

// steerWaitingJobs comes before a queue gets a time limit.
func (s *syncer) steerWaitingJobs(ctx context.Context, _ map[string][]string) error {
	avoid := shorterQueues(s.site)
	return s.once("jobs", "avoid", strings.Join(avoid, ","), func() error {
		if err := s.surveyJobs(ctx); err != nil {
			return err
		}
		jobsOf := map[string][]string{}
		for _, job := range s.jobs {
			if queues := job.steered(avoid); job.Instance == "" && !slices.Equal(queues, job.Queues) {
				jobsOf[strings.Join(queues, ",")] = append(jobsOf[strings.Join(queues, ",")], strconv.Itoa(job.ID))
			}
		}
		var faults []error
		for _, queues := range racks.SortedKeys(jobsOf) {
			ids := racks.SortedKeys(setOf(jobsOf[queues]))
			s.report("give -q " + queues + " to the waiting jobs that name no queue and no time: " + abridge(ids))
			if s.dryRun {
				continue
			}
			for batch := range slices.Chunk(ids, batchSize) {
				// One may have ended meanwhile.
				if _, err := s.Run(ctx, "qalter", "-q", queues, strings.Join(batch, ",")); err != nil && !strings.Contains(err.Error(), "does not exist") {
					faults = append(faults, err)
				}
			}
		}
		return errors.Join(faults...)
	})
}
