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

func (p *Portal) writeRecord(id int, made record) error {
	file := p.recordFile(id)
	if err := os.MkdirAll(filepath.Dir(file.Path), 0o700); err != nil {
		return err
	}
	return file.Write(made)
}
