package portal

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/portal/form"
)

// scriptName is the file, in a new job's directory, of a script that was typed or is a form's.
const scriptName = "job.sh"

// submitted is remembered so that a double click makes one job.
type submitted struct {
	values form.Values // with the page's nonce
	files  string
	id     int
	at     time.Time
}

// doubleClick is how long after a job the same form counts as the same job. Later, the user may have gone back to it and changed a file.
const doubleClick = 5 * time.Second

func (p *Portal) submit(w http.ResponseWriter, request *http.Request) error {
	found, err := p.findForm(formID(request))
	if err != nil {
		return err
	}
	d, err := p.receive(w, request)
	if err != nil {
		return err
	}
	// A browser that goes away must not leave a job that qmaster took and the portal did not record.
	id := p.submitOnce(context.WithoutCancel(request.Context()), formID(request), found, d)
	if id == 0 {
		return p.showFilled(w, request, filled{ID: formID(request), Form: found, Values: d.values, Faults: d.faults, Files: d.files, From: d.dir})
	}
	d.remove()
	http.Redirect(w, request, p.link("jobs/"+strconv.Itoa(id)), http.StatusSeeOther)
	return nil
}

// submitOnce gives the job's number, or 0 and faults in the draft.
func (p *Portal) submitOnce(ctx context.Context, formID string, f *form.Form, d *draft) int {
	p.submitting.Lock()
	defer p.submitting.Unlock()
	sent := submitted{values: maps.Clone(d.values), files: fmt.Sprint(d.files, d.keep)}
	if d.values["nonce"] != "" && maps.Equal(sent.values, p.last.values) && sent.files == p.last.files && d.begun.Sub(p.last.at) < doubleClick {
		return p.last.id
	}
	d.chooseFiles(f)
	p.takeKept(d)
	if from := d.values["from"]; p.isDraft(from) {
		_ = os.RemoveAll(from)
	}
	job := p.plan(formID, f, d)
	if len(d.faults) > 0 {
		return 0
	}
	if sent.id = p.start(ctx, job, d); sent.id > 0 {
		p.last, p.last.at = sent, time.Now()
	}
	return sent.id
}

// chooseFiles leaves each file field one file: a new upload, else a path that was typed, else the earlier upload.
func (d *draft) chooseFiles(f *form.Form) {
	for _, field := range f.Fields {
		switch input := field.Input(); {
		case field.Type != form.File:
		case len(d.files[input]) > 0:
			d.values[input], d.keep[input] = "", nil
		case strings.TrimSpace(d.values[input]) != "":
			d.keep[input] = nil
		}
	}
}

// plan is a job that is ready for qsub.
type plan struct {
	formID string
	form   *form.Form
	name   string
	// dir is where the job runs. It is new unless the script is on the cluster.
	dir   string
	isNew bool
	// script is the file for qsub, and extra are the files to write into a new directory.
	script      string
	extra       map[string]string
	options     []string
	arguments   []string
	scriptInput string // to blame for what no other input explains
}

// plan notes all that is wrong in the draft's faults.
func (p *Portal) plan(formID string, f *form.Form, d *draft) plan {
	job := plan{formID: formID, form: f, isNew: true, script: scriptName, extra: map[string]string{}, name: formJobName(formID)}
	values := p.cleanFields(f, d)
	text := f.Script
	if f == scriptForm {
		text = p.planScript(&job, d, values)
	} else {
		values[form.Parallel] = f.Job.Parallel
		job.extra[scriptName], job.extra[form.FieldsFile] = "", "" // their text needs the uploads' paths
		job.options = []string{"-j", "y"}
	}
	own := ownOptions(text)
	if strings.HasPrefix(strings.ToLower(own["-sync"]), "y") {
		d.fault(job.scriptInput, "the script has #$ -sync y, with which qsub would wait for the job's end; take that out")
	}
	// A queue of the admin's may have no parallel environment.
	if f.Job.Parallel == "none" || values[form.Cores] == "1" && values[form.Parallel] != "mpi" && own["-pe"] == "" {
		values[form.Cores] = ""
	}
	if f.Job.Parallel == "mpi" && values[form.Cores] == "" && own["-pe"] == "" {
		d.fault(form.Cores, "this is required")
	}
	options, faults := form.Options(values)
	maps.Copy(d.faults, faults)
	if typed := values[nameInput]; typed != "" || own["-N"] == "" {
		job.name = validName(cmp.Or(typed, job.name))
		options = append(options, "-N", job.name)
	} else {
		job.name = own["-N"]
	}
	if f != scriptForm || own["-wd"] == "" {
		options = append(options, "-cwd")
	}
	job.options = append(job.options, options...)
	if job.isNew {
		job.dir = p.newJobDir(validName(job.name))
	}
	for input, names := range d.files {
		for _, name := range names {
			// qsub reads options from a .sge_request in its directory.
			if _, taken := job.extra[name]; taken && input != job.scriptInput || name == ".sge_request" {
				d.fault(input, "the job needs the name %q for a file of its own; rename yours", name)
			}
			if input != inputsInput {
				values[input] = filepath.Join(job.dir, name)
			}
		}
	}
	if f != scriptForm {
		job.extra[scriptName], job.extra[form.FieldsFile] = f.Files(values)
	}
	return job
}

// cleanFields gives the values that the job gets. That of a file on the cluster is its absolute path.
func (p *Portal) cleanFields(f *form.Form, d *draft) form.Values {
	values := form.Values{}
	for _, input := range []string{nameInput, form.Time, form.Cores, form.Parallel, form.Memory, form.Queue, form.Project} {
		values[input] = strings.TrimSpace(d.values[input])
	}
	takesFiles := map[string]bool{inputsInput: true}
	for _, field := range f.Fields {
		input := field.Input()
		if takesFiles[input] = field.Type == form.File; takesFiles[input] && len(d.files[input]) > 0 {
			continue
		}
		value, err := field.Clean(d.values[input])
		if err == nil && field.Type == form.File && value != "" {
			value = p.roots.absolute(value)
			_, err = os.Stat(value)
		}
		if err != nil {
			d.fault(input, "%s", plainError(err))
		} else {
			values[input] = value
		}
	}
	for input, names := range d.files {
		if !takesFiles[input] || input != inputsInput && len(names) > 1 {
			d.fault(input, "this cannot take %q", names[len(names)-1])
		}
	}
	return values
}

// formJobName is "solver" for the form apps/solver/2.1/form.toml, and "mesh" for apps/solver/mesh.form.toml.
func formJobName(id string) string {
	if parts := strings.Split(id, "/"); parts[0] == "apps" && parts[len(parts)-1] == "form.toml" {
		return parts[1]
	}
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(id), ".toml"), ".form")
}

func (p *Portal) newJobDir(name string) string {
	first := filepath.Join(p.jobsDir(), time.Now().Format("2006-01-02-1504-")+name)
	for number, dir := 2, first; ; number++ {
		if _, err := os.Lstat(dir); err != nil {
			return dir
		}
		dir = first + "-" + strconv.Itoa(number)
	}
}

// start puts the files in place and runs qsub. If that fails, it puts the draft back as it was.
func (p *Portal) start(ctx context.Context, job plan, d *draft) (id int) {
	undo, err := p.stage(&job, d)
	if err != nil {
		d.fault(inputsInput, "%s", plainError(err))
	} else if id, err = p.qsub(ctx, job); err != nil {
		d.fault(blame(err.Error(), job, d.values), "%v", err)
	}
	if err != nil {
		undo()
		return 0
	}
	made := record{Form: job.formID, Name: job.name, Dir: job.dir, Submitted: time.Now(), Values: d.values}
	// A browser sends nothing for a box that is not ticked, which must not go back to its default.
	for _, field := range job.form.Fields {
		made.Values[field.Input()] += ""
	}
	if job.isNew {
		made.Files = d.files
	}
	// The job is in the queue either way, and without a record is shown as one from qsub is.
	if err := p.writeRecord(id, made); err != nil {
		fmt.Fprintf(os.Stderr, "muster: job %d was submitted, but cannot be run again from its form: %v\n", id, err)
	}
	return id
}

func (p *Portal) stage(job *plan, d *draft) (undo func(), err error) {
	var steps []func()
	undo = func() {
		for _, step := range slices.Backward(steps) {
			step()
		}
	}
	for name, text := range job.extra {
		path := filepath.Join(d.dir, name)
		if !slices.Contains(d.files[scriptFileInput], name) || job.form != scriptForm {
			steps = append(steps, func() { _ = os.Remove(path) })
		}
		// The hidden name keeps an uploaded script whole if the disk fills up.
		if _, err := d.write(".portal-new", 0o755, strings.NewReader(text)); err != nil {
			return undo, fmt.Errorf("%s was not saved: %w", name, reason(err))
		}
		if err := os.Rename(filepath.Join(d.dir, ".portal-new"), path); err != nil {
			return undo, err
		}
	}
	if job.isNew {
		if err = os.Rename(d.dir, job.dir); err == nil {
			steps = append(steps, func() { _ = os.Rename(job.dir, d.dir) })
		}
		return undo, err
	}
	if _, isCopy := job.extra[filepath.Base(job.script)]; isCopy {
		job.script = filepath.Join(d.dir, filepath.Base(job.script))
	}
	if err = p.place(d, d.files[inputsInput], job.dir, false); err == nil {
		for _, name := range d.files[inputsInput] {
			steps = append(steps, func() { _ = os.Remove(filepath.Join(job.dir, name)) })
		}
	} else {
		err = fmt.Errorf("the job runs in its script's directory, and %w", err)
	}
	return undo, err
}
