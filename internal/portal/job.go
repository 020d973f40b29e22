package portal

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"muster/internal/portal/form"
	"muster/sge-port/story"
	"muster/sge-port/units"
)

// filesOnJobPage is how many of its directory's entries a job's page lists.
const filesOnJobPage = 20

// ownJob tells of the job, or the task, that the request names. It refuses another user's, which a manager could otherwise cancel.
func (p *Portal) ownJob(request *http.Request) (story.Story, error) {
	id, _ := strconv.Atoi(request.PathValue("id"))
	task, _ := strconv.Atoi(request.URL.Query().Get("task"))
	if id < 1 || task < 0 {
		return story.Story{}, refuse(http.StatusNotFound, "that is not a job's number")
	}
	job, err := story.Local().Story(request.Context(), id, task)
	switch {
	case errors.Is(err, story.ErrUnknown):
		if made, _ := p.readRecord(id, time.Time{}); made != nil && task == 0 {
			return made.story(id, p.User), nil
		}
		return job, refuse(http.StatusNotFound, "%w", err)
	case err != nil:
		return job, refuse(http.StatusServiceUnavailable, "%w", err)
	case job.Owner != p.User:
		return story.Story{}, refuse(http.StatusNotFound, "job %d is not yours", id)
	}
	return job, nil
}

// stream is a job's output or errors, or the reason why they are not shown.
type stream struct {
	Title, Absent string
	Part
}

func (p *Portal) streams(job story.Story) (streams []stream) {
	for i, path := range slices.Compact([]string{job.Output, job.Errors}) {
		if path == "" || path == os.DevNull || job.Started.IsZero() && job.Outcome != story.Unknown {
			continue
		}
		shown := stream{Title: []string{"Output", "Errors"}[i]}
		var err error
		if shown.Part, err = p.readPart(path, atEnd); errors.Is(err, fs.ErrNotExist) {
			shown.Absent = "there is no file " + p.short(path)
		} else if err != nil {
			shown.Absent = plainError(err)
		}
		streams = append(streams, shown)
	}
	return streams
}

func (p *Portal) showJob(w http.ResponseWriter, request *http.Request) error {
	job, err := p.ownJob(request)
	if err != nil {
		return err
	}
	// Nothing keeps an ended job's paths where the admin has a verifier of their own.
	if made, _ := p.readRecord(job.ID, job.Submitted); made != nil && job.Directory == "" {
		made.addPaths(&job)
	}
	job.ReadOutput()
	shown := struct {
		story.Story
		Streams []stream
		Files   listing
		Live    bool
	}{Story: job, Streams: p.streams(job)}
	// NFS may show the last files up to a minute late.
	shown.Live = job.State != story.Ended || time.Since(job.Ended) < time.Minute || job.Outcome == story.Unknown && time.Since(job.Submitted) < time.Hour
	if job.Directory != "" && job.Directory != p.Home {
		shown.Files, _ = p.list(job.Directory, 1, false) // it may be gone, or out of reach
		shown.Files.Entries = shown.Files.Entries[:min(len(shown.Files.Entries), filesOnJobPage)]
	}
	return p.show(w, http.StatusOK, "job", page{Title: job.Name + " (" + job.Status() + ")", Tab: "jobs", Data: shown})
}

func (p *Portal) cancelJob(w http.ResponseWriter, request *http.Request) error {
	job, err := p.ownJob(request)
	if err != nil {
		return err
	}
	if job.State != story.Ended {
		if _, err := p.cell.Run(request.Context(), "qdel", job.Number()); err != nil {
			// It may have ended just now.
			if now, _ := p.ownJob(request); now.State != story.Ended {
				return refuse(http.StatusConflict, "%w", err)
			}
		}
	}
	http.Redirect(w, request, p.link("jobs/"+strconv.Itoa(job.ID), "task", request.URL.Query().Get("task")), http.StatusSeeOther)
	return nil
}

// showFormAgain opens the job's form as it was sent, or for a job from qsub, with what the scheduler has kept.
func (p *Portal) showFormAgain(w http.ResponseWriter, request *http.Request) error {
	job, jobErr := p.ownJob(request)
	id, _ := strconv.Atoi(request.PathValue("id"))
	made, err := p.readRecord(id, job.Submitted)
	if err != nil {
		return err
	}
	if made != nil {
		f, err := p.findForm(made.Form)
		if err != nil {
			return err
		}
		values := f.Defaults() // for the fields that the form has gained since
		maps.Copy(values, made.Values)
		return p.showFilled(w, request, filled{ID: made.Form, Form: f, Values: values, Files: made.Files, From: made.Dir})
	}
	if jobErr != nil {
		return jobErr
	}
	return p.showFilled(w, request, filled{ID: scriptFormID, Form: scriptForm, Values: p.valuesOf(job),
		Notice: "This job came from qsub. Its script's arguments and qsub's other options, such as -t, are not filled in."})
}

func (p *Portal) valuesOf(job story.Story) form.Values {
	values := form.Values{nameInput: job.Name, form.Project: job.Project}
	if length := units.Duration(job.Requests["h_rt"]); length > 0 {
		values[form.Time] = units.Clock(length)
	}
	if bytes := units.Amount(job.Requests["h_vmem"]); bytes > 0 {
		values[form.Memory] = fmt.Sprintf("%.0fM", math.Ceil(bytes/(1<<20)))
	}
	if job.Slots > 1 {
		values[form.Cores] = strconv.Itoa(job.Slots)
	}
	if len(job.Nodes) > 1 && len(job.Tasks) == 0 {
		values[form.Parallel] = "mpi"
	}
	script := job.Command
	if !filepath.IsAbs(script) {
		script = filepath.Join(job.Directory, script)
	}
	if info, err := os.Stat(script); err == nil && info.Mode().IsRegular() {
		values[scriptFileInput] = p.short(script)
	}
	return values
}
