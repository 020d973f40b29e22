package web_test

import (
	"strings"
	"testing"

	"muster/lab/browsertest"
	"muster/lab/labtest"
)

// privateDir is in every path of the jobs that submitTroubledJobs makes, and in their output.
const privateDir = "thesis-draft"

type troubledJobs struct{ failed, noOutput, noDirectory, exit100, tooBig string }

// submitTroubledJobs needs a free slot. All its jobs but the first stay in the queue.
func submitTroubledJobs(t *testing.T, lab *labtest.Lab) troubledJobs {
	ids := strings.Fields(lab.As("demo").Sh(t, `d=$HOME/`+privateDir+`; mkdir -p $d; cd $d
		printf '#!/bin/sh\npwd; exit $1\n' >job.sh
		submit() { qsub -terse -j y -o $d/out -N "$@" 2>/dev/null; }
		submit fails -cwd $d/job.sh 3
		submit no-output -o $d/none/out $d/job.sh 0
		submit no-directory -wd $d/none $d/job.sh 0
		submit exits-100 $d/job.sh 100
		submit too-big -pe smp 500 $d/job.sh 0`))
	if len(ids) != 5 {
		t.Fatalf("qsub printed %q", ids)
	}
	return troubledJobs{ids[0], ids[1], ids[2], ids[3], ids[4]}
}

// areExplained asks through a shell that can reach the server.
func (jobs troubledJobs) areExplained(t *testing.T, shell labtest.Shell) {
	for _, c := range [][2]string{
		{"/queue", "It can never start: it needs 500 slots"},
		{"/queue", "It could not start: its output file could not be opened."},
		{"/queue", "It could not start: its working directory is not on the node."},
		{"/queue", "It ended with exit status 100"},
		{"/queue?state=ended", "It failed with exit status 3."},
		{"/jobs/" + jobs.failed, "It failed with exit status 3."},
		{"/jobs/" + jobs.noOutput, "could not be opened"},
		{"/jobs/" + jobs.noDirectory, "qmod -cj " + jobs.noDirectory},
		{"/jobs/" + jobs.exit100, "exit status 100"},
		{"/jobs/" + jobs.tooBig, "Submit it again with fewer"},
		{"/usage", `<figure class="bars">`},
	} {
		page := shell.Eventually(t, fetch(c[0]), c[1])
		data := shell.Sh(t, fetch("/api"+strings.NewReplacer("/queue?state=", "/jobs/", "/queue", "/jobs").Replace(c[0]))+" --fail")
		if strings.Contains(page+data, privateDir) || strings.Contains(page, `<span class="cause">`) {
			t.Errorf("%s shows a path, or lacks a source:\n%s\n%s", c[0], page, data)
		}
	}
}

func followsAJobToItsEnd(t *testing.T, lab *labtest.Lab, b *browsertest.Browser) {
	demo := lab.As("demo")
	job := demo.Sh(t, "qsub -terse -h -b y -o /dev/null -j y -N followed -l h_rt=1:00:00 sleep 3600")
	b.Visit(t, "/queue")
	b.AwaitText(t, "followed")
	b.Click(t, `a[href="/jobs/`+job+`"]`)
	b.Shows(t, "main", "Job "+job+" waiting followed", "It is on hold.", "h_rt=1:00:00")
	demo.Sh(t, "qrls "+job)
	b.AwaitText(t, "left before its time limit")
	demo.Sh(t, "qdel "+job)
	b.AwaitText(t, "It was deleted by demo")
	b.Click(t, `dd a[href^="/queue"]`)
	b.AwaitText(t, "followed\tdemo\tdeleted")
}
