package portal

import (
	"os"
	"path/filepath"
	"strconv"
	"time"

	"muster/internal/portal/form"
	"muster/internal/state"
)

// record is what the scheduler does not keep of a job from the portal.
type record struct {
	Form      string              `json:"form"`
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
