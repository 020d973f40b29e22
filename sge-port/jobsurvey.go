package sge

import (
	"context"
	"strconv"

	"muster/racks"
)

// awaitsJobs says whether some job still uses what the site has dropped, and reports it if so.
func (s *syncer) awaitsJobs(ctx context.Context, what string, uses func(request) bool) (bool, error) {
	ids, err := s.jobsThat(ctx, uses)
	if len(ids) > 0 {
		s.report(what + " stays until its jobs end (" + abridge(ids) + "): apply again then")
	}
	return len(ids) > 0, err
}

// surveyJobs reads the waiting and running jobs, unless this sync has.
func (s *syncer) surveyJobs(ctx context.Context) error {
	if s.jobs != nil {
		return nil
	}
	var document struct {
		Running []request `xml:"queue_info>job_list"`
		Waiting []request `xml:"job_info>job_list"`
	}
	err := s.qstat(ctx, &document, "-u", "*", "-r", "-ext", "-g", "t")
	if err == nil {
		s.jobs = append(append([]request{}, document.Running...), document.Waiting...)
	}
	return err
}

// jobsThat gives the numbers of some of them.
func (s *syncer) jobsThat(ctx context.Context, match func(request) bool) ([]string, error) {
	if err := s.surveyJobs(ctx); err != nil {
		return nil, err
	}
	ids := map[string]bool{}
	for _, job := range s.jobs {
		if match(job) {
			ids[strconv.Itoa(job.ID)] = true
		}
	}
	return racks.SortedKeys(ids), nil
}
