package portal_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"muster/internal/portal/portaltest"
	"muster/lab/labtest"
)

type changes = map[string]string

const solverForm = `title = "Solver"
description = "Solves a mesh."
script = '''
printf '%s|' "$title" "$steps" "$method" "$fast" "$notes" "$(cat "$mesh")"
'''
[job]
time = "10m"
[[field]]
name = "mesh"
label = "Mesh"
type = "file"
required = true
[[field]]
name = "title"
label = "Title"
[[field]]
name = "steps"
label = "Steps"
type = "integer"
min = 1
default = 100
help = "More steps take longer."
[[field]]
name = "method"
label = "Method"
choices = ["direct", "multigrid"]
default = "direct"
[[field]]
name = "fast"
label = "Skip the checks"
type = "checkbox"
default = true
[[field]]
name = "notes"
label = "Notes"
type = "lines"
`

const solverRoute = "submit?form=apps/solver/form.toml"

func TestScriptsReachQsubClean(t *testing.T) {
	d := newDesk(t)
	const clean, windows = "#!/bin/sh\necho é\n", "\ufeff#!/bin/sh\r\necho é"
	check := func(wantDir, wantArguments string) {
		t.Helper()
		dir, arguments := d.submitted(t)
		equal(t, read(t, d.bin+"/script"), clean)
		if inDir, _ := filepath.Match(d.home+wantDir, dir); !inDir || !strings.HasPrefix(arguments, "-terse -b n "+wantArguments) {
			t.Errorf("in %s: qsub %s", dir, arguments)
		}
	}
	d.Submit(t, "script", changes{"script": "\n" + clean, "time": "2h", "cores": "8", "parallel": "mpi", "memory": "2G", "queue": "big.q", "project": "astro",
		"name": "-V 1st run", "arguments": "-l  $(id)"})
	check("/muster-jobs/*-job_-V_1st_run", "-l h_rt=7200 -pe mpi 8 -l h_vmem=2048M -q big.q -P astro -N job_-V_1st_run -cwd DIR/job.sh -l $(id)")

	d.Submit(t, "script", changes{"cores": "1"}, portaltest.Upload{Input: "field-file", Name: "my job.sh", Content: windows})
	check("/muster-jobs/*-my_job.sh", "-N my_job.sh -cwd DIR/my job.sh")

	write(t, d.home+"/work/run.sh", clean)
	d.Submit(t, "script", changes{"file": "~/work/run.sh"}, portaltest.Upload{Input: "inputs", Name: "data", Content: "1\r\n"})
	check("/work", "-N run.sh -cwd DIR/run.sh")
	equal(t, read(t, d.home+"/work/data"), "1\r\n")

	write(t, d.home+"/work/run.sh", windows)
	d.Submit(t, "script", changes{"file": "work/run.sh"})
	check("/work", "-N run.sh -cwd /")
	equal(t, read(t, d.home+"/work/run.sh"), windows)
	equal(t, filesUnder(d.home+"/work")+"|"+filesUnder(d.home+"/muster-jobs/.portal/drafts"), "data run.sh|")

	d.Submit(t, "script", changes{"script": "#$ -N own -wd /scratch -pe smp 4\ntrue", "cores": "1"})
	_, arguments := d.submitted(t)
	equal(t, arguments, "-terse -b n -pe smp 1 DIR/job.sh")
}

func TestARefusedFormKeepsAllAndNamesTheField(t *testing.T) {
	d := newDesk(t)
	write(t, d.apps+"/solver/form.toml", solverForm)
	typed := changes{"title": `"><b>`, "steps": "many", "method": "multigrid", "fast": "", "notes": "\n#$ -V\n", "time": "2:30", "project": "astro"}
	page := d.Fill(t, d.Get(t, solverRoute), typed,
		portaltest.Upload{Input: "field-mesh", Name: "wing.msh", Content: "wing"},
		portaltest.Upload{Input: "inputs", Name: "huge", Content: strings.Repeat("x", uploadLimit)},
		portaltest.Upload{Input: "inputs", Name: "small", Content: "small"})
	page.Has(t, http.StatusUnprocessableEntity, `Steps: "many" is not a whole number`, `Time: "2:30" is not a time`, `Input files: with "huge"`, "Keep wing.msh", "Keep small")
	_, kept := page.Form()
	for name, value := range typed {
		equal(t, kept.Get(name)+kept.Get("field-"+name), value)
	}

	write(t, d.bin+"/refusal", "Unable to run job: job rejected: no access to project \"astro\" for user \"ada\".\nExiting.\n")
	page = d.Fill(t, page, changes{"steps": "5", "time": "1h"})
	page.Has(t, http.StatusUnprocessableEntity, `Project: the scheduler did not take the job: job rejected: no access to project "astro" for user "ada". What`)
	equal(t, filesUnder(d.home+"/muster-jobs"), "small wing.msh")

	must(t, os.Remove(d.bin+"/refusal"))
	d.Fill(t, page, changes{"project": ""}).Job(t)
	dir, arguments := d.submitted(t)
	equal(t, arguments, "-terse -b n -j y -l h_rt=3600 -N solver -cwd DIR/job.sh")
	equal(t, filesUnder(d.home+"/muster-jobs"), "1.json fields.sh job.sh small wing.msh")
	equal(t, read(t, dir+"/fields.sh"), "export mesh="+dir+"/wing.msh\nexport title='\"><b>'\nexport steps=5\nexport method=multigrid\nexport fast=''\nexport notes='\n#$ -V\n'\n")
}

func TestRefusals(t *testing.T) {
	d := newDesk(t)
	write(t, d.home+"/work/run.sh", "true\n")
	write(t, d.home+"/work/data", "mine")
	for want, c := range map[string]struct {
		typed  changes
		upload portaltest.Upload
	}{
		"Script: type a script":                  {changes{"script": " \n"}, portaltest.Upload{}},
		"Script: there is both":                  {changes{"script": "true", "file": "work/run.sh"}, portaltest.Upload{}},
		"Script: the script has #$ -sync y":      {changes{"script": "#$ -cwd -sync yes"}, portaltest.Upload{}},
		"Script: a script may have at most 1":    {changes{"script": strings.Repeat("x", 1<<20+1)}, portaltest.Upload{}},
		"/work/none: no such file":               {changes{"file": "work/none"}, portaltest.Upload{}},
		"file: this is a program or data":        {nil, portaltest.Upload{Input: "field-file", Name: "a.out", Content: "\x7fELF\x00"}},
		`the job needs the name ".sge_request"`:  {changes{"script": "true"}, portaltest.Upload{Input: "inputs", Name: ".sge_request", Content: "-V"}},
		`the job needs the name "job.sh"`:        {changes{"script": "true"}, portaltest.Upload{Input: "inputs", Name: "job.sh"}},
		`~/work has a "data" already`:            {changes{"file": "work/run.sh"}, portaltest.Upload{Input: "inputs", Name: "data"}},
		`Arguments: this cannot take "attached"`: {changes{"script": "true"}, portaltest.Upload{Input: "field-arguments", Name: "attached"}},
	} {
		t.Run(want, func(t *testing.T) {
			d.Fill(t, d.Get(t, "submit"), c.typed, c.upload).Has(t, http.StatusUnprocessableEntity, want)
		})
	}
	equal(t, read(t, d.home+"/work/data"), "mine")
	equal(t, strings.Contains(filesUnder(d.bin), "jobs"), false)

	write(t, d.bin+"/refusal", "Unable to run job: unknown resource \"gpu\".")
	d.Fill(t, d.Get(t, "submit"), changes{"file": "work/run.sh"}, portaltest.Upload{Input: "inputs", Name: "more"}).
		Has(t, http.StatusUnprocessableEntity, "Or a script in a file: the scheduler did not take the job: unknown resource", "Keep more")
	equal(t, filesUnder(d.home+"/work"), "data run.sh")
}

func TestRunAgainAfterARestart(t *testing.T) {
	d := newDesk(t)
	write(t, d.apps+"/solver/form.toml", solverForm)
	// As from a browser, the box that is not ticked is absent.
	job := d.Post(t, solverRoute, url.Values{"field-steps": {"7"}, "time": {"3h"}}, portaltest.Upload{Input: "field-mesh", Name: "wing", Content: "wing"}).Job(t)
	first, arguments := d.submitted(t)
	d.start(t)
	d.Fill(t, d.Get(t, "jobs/"+job+"/again"), nil).Job(t)
	second, again := d.submitted(t)
	equal(t, again, arguments)
	equal(t, read(t, second+"/fields.sh"), strings.ReplaceAll(read(t, first+"/fields.sh"), first, second))
	write(t, second+"/wing", "changed by the second job")
	equal(t, read(t, first+"/wing"), "wing")

	must(t, os.RemoveAll(first))
	d.Fill(t, d.Get(t, "jobs/"+job+"/again"), nil).Has(t, http.StatusUnprocessableEntity, `Mesh: "wing" is no longer at hand`)
}

func TestADoubleClickMakesOneJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		page := d.Get(t, "submit")
		equal(t, d.Fill(t, page, changes{"script": "true"}).Job(t), "1")
		equal(t, d.Fill(t, page, changes{"script": "true"}).Job(t), "1")
		equal(t, d.Fill(t, page, changes{"script": "false"}).Job(t), "2")
		time.Sleep(time.Minute)
		equal(t, d.Fill(t, page, changes{"script": "false"}).Job(t), "3")
		equal(t, d.Submit(t, "script", changes{"script": "false"}), "4")
	})
}

func TestAbandonedUploadsGo(t *testing.T) {
	d := newDesk(t)
	for _, name := range []string{"old", "new"} {
		d.Fill(t, d.Get(t, "submit"), nil, portaltest.Upload{Input: "inputs", Name: name}).Has(t, http.StatusUnprocessableEntity)
	}
	old, _ := filepath.Glob(d.home + "/muster-jobs/.portal/drafts/*/old")
	must(t, os.Chtimes(filepath.Dir(old[0]), time.Time{}, time.Now().Add(-25*time.Hour)))
	d.start(t)
	equal(t, filesUnder(d.home+"/muster-jobs"), "new")
}

func TestTheManualsForm(t *testing.T) {
	d := newDesk(t)
	write(t, d.apps+"/solver/form.toml", labtest.ReadGuide(t, "../../docs/portal.md").Blocks(t, "Forms")[0])
	d.Submit(t, "apps/solver/form.toml", changes{"mesh": ".profile", "fast": "yes"})
	dir, arguments := d.submitted(t)
	equal(t, arguments, "-terse -b n -j y -l h_rt=7200 -pe smp 8 -N solver -cwd DIR/job.sh")
	equal(t, read(t, dir+"/fields.sh"), "export mesh="+d.home+"/.profile\nexport steps=100\nexport fast=yes\n")
}

func TestABadFormIsNamedBesideTheOthers(t *testing.T) {
	d := newDesk(t)
	write(t, d.apps+"/solver/form.toml", solverForm)
	write(t, d.apps+"/bad/form.toml", "title = 'Bad'\nscrip = 'x'")
	d.Get(t, "new").Has(t, http.StatusOK, "Your own script", "MPI program", "Solves a mesh.", d.apps+"/bad/form.toml:2: unknown setting scrip")
	d.Get(t, "submit?form=apps/bad/form.toml").Has(t, http.StatusConflict, "form.toml:2:")
	d.Get(t, "submit?form="+url.QueryEscape("apps/../apps/solver/form.toml")).Has(t, http.StatusNotFound)
}
