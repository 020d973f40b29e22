package portal

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/command"
	"muster/internal/portal/form"
	"muster/internal/state"
	"muster/sge-port/accounting"
	"muster/sge-port/story"
)

// record is what the scheduler does not keep of a job from the portal.
type record struct {
	Form      string              `json:"form"`
	Name      string              `json:"name"`
	Dir       string              `json:"dir"`
	Submitted time.Time           `json:"submitted"`
	Values    form.Values         `json:"values"`
	Files     map[string][]string `json:"files,omitempty"` // the uploads in Dir, by input
}

func (p *Portal) recordFile(id int) state.File {
	return state.File{
		Path: filepath.Join(p.jobsDir(), ".portal", "jobs", strconv.Itoa(id)+".json"), Mode: 0o600,
		WithoutIt: "the job is shown as one from qsub is",
	}
}

// readRecord gives nil for a job from qsub. submitted is the job's time, or zero if that is not known.
func (p *Portal) readRecord(id int, submitted time.Time) (*record, error) {
	var made record
	found, err := p.recordFile(id).Read(&made)
	// Jobs' numbers come round again. The record's time is by this machine's clock, and the job's by the head's.
	if !found || err != nil || !submitted.IsZero() && made.Submitted.Sub(submitted).Abs() > 15*time.Minute {
		return nil, err
	}
	return &made, nil
}

func (p *Portal) writeRecord(id int, made record) error {
	file := p.recordFile(id)
	if err := os.MkdirAll(filepath.Dir(file.Path), 0o700); err != nil {
		return err
	}
	return file.Write(made)
}

// addPaths gives a job the paths that qmaster did not note, as far as they are Grid Engine's defaults.
func (r record) addPaths(job *story.Story) {
	job.Directory = r.Dir
	for letter, path := range map[string]*string{"o": &job.Output, "e": &job.Errors} {
		if usual := filepath.Join(r.Dir, fmt.Sprintf("%s.%s%d", r.Name, letter, job.ID)); command.Exists(usual) {
			*path = usual
		}
	}
}

// story tells of a job that has left the queue, and of which qmaster's records are gone or out of reach.
func (r record) story(id int, owner string) story.Story {
	job := story.Story{ID: id, Name: r.Name, Owner: owner, State: story.Ended, Outcome: story.Unknown, Submitted: r.Submitted,
		Text: []string{"It has left the queue. This machine has no record of how it ended."}}
	r.addPaths(&job)
	return job
}

// recorded tells of the portal's last jobs that are not queued, the newest first.
func (p *Portal) recorded(limit int, isQueued map[int]bool) (jobs []story.Story) {
	files, _ := os.ReadDir(filepath.Dir(p.recordFile(0).Path))
	var ids []int
	for _, file := range files {
		if id, err := strconv.Atoi(strings.TrimSuffix(file.Name(), ".json")); err == nil && !isQueued[id] {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Backward(ids[max(len(ids)-limit, 0):]) {
		if made, _ := p.readRecord(id, time.Time{}); made != nil {
			jobs = append(jobs, made.story(id, p.User))
		}
	}
	return jobs
}

// accountingFiles says why if there are none, as on a login node that does not mount them.
func accountingFiles() (files []accounting.File, absent string, err error) {
	path := accounting.Here().Accounting
	if files, err = accounting.Series(path); err == nil && len(files) == 0 {
		absent = accounting.Missing(path).Error()
	}
	return files, absent, err
}
