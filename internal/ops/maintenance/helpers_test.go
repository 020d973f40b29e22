package maintenance_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/state/windows"
	"muster/lab/labtest"
	sge "muster/sge-port"
)

// awkwardReason is syntax to a shell, printf, awk, qconf and HTML.
const awkwardReason = `<b>new "core" switch</b> & $(touch x) '100%41' \n [a=b], +é # }`

const (
	running    = "qstat -u '*' -s r | awk 'NR > 2 { print $3 }' | sort -u | xargs"
	closed     = "qstat -f | awk '$NF ~ /^[a-z]*D[a-z]*$/ { print $1 }' | sort | xargs"
	leftovers  = "{ qconf -scall; qconf -srqsl; qconf -sq all.q; } 2>/dev/null | grep -c 'muster.*window' || true"
	loginToSh  = "echo exit | sh -l -i 2>/dev/null"
	loginToCsh = `dir=$(mktemp -d); ln -s "$(command -v tcsh)" $dir/-tcsh; echo exit | PATH=$dir:$PATH sh -c ' -tcsh -i' 2>/dev/null; rm -r $dir`
)

// cluster is a lab with either head, and a user's shell on it.
type cluster struct {
	*labtest.Lab
	demo labtest.Shell
}

func clusterOf(t *testing.T, l *labtest.Lab) cluster {
	demo, _ := l.JobDirectory(t, "demo")
	return cluster{l.EitherHead(t), demo}
}

// add plans a window, which goes when the test ends. It also gives what the command said.
func (c cluster) add(t *testing.T, arguments string) (added windows.Notice, said string) {
	t.Helper()
	said = c.Sh(t, "muster maintenance add --reason "+shellescape.Quote(awkwardReason)+" "+arguments)
	id := regexp.MustCompile(`(?m)^[0-9]+$`).FindString(said)
	t.Cleanup(func() { _, _ = c.Try("muster maintenance remove " + id) })
	var listed []windows.Notice
	if err := json.Unmarshal([]byte(c.Sh(t, "muster maintenance list --json")), &listed); err != nil {
		t.Fatal(err)
	}
	for _, notice := range listed {
		if notice.ID == sge.JobNumber(id) {
			return notice, said
		}
	}
	t.Fatalf("window %q is not among %v", id, listed)
	return added, said
}

// submit queues a job that lasts until it is deleted.
func (c cluster) submit(t *testing.T, name, options string) string {
	t.Helper()
	return c.demo.Sh(t, "qsub -terse -b y -o /dev/null -j y -N "+name+" "+options+" sleep 3000")
}

func (c cluster) deleteJobs(t *testing.T) {
	t.Helper()
	c.demo.Eventually(t, "qdel -u demo >/dev/null || true; qstat | grep -q . || echo none is left", "none is left")
}

// awaitRunning waits for just these jobs to run. Jobs ahead of them in line have had their turn by then.
func (c cluster) awaitRunning(t *testing.T, names string) {
	t.Helper()
	c.Eventually(t, "echo \"<$("+running+")>\"", "<"+names+">")
}

// waitsFor checks that the job is kept back by maintenance, and is expected to start then.
func (c cluster) waitsFor(t *testing.T, job string, start time.Time, wants ...string) {
	t.Helper()
	var answers []sge.Answer
	if err := json.Unmarshal([]byte(c.demo.Sh(t, "muster why --json "+job)), &answers); err != nil {
		t.Fatal(err)
	}
	text := strings.Join(answers[0].Text, "\n")
	if answers[0].Cause != "maintenance" || !answers[0].EstimatedStart.Equal(start) {
		t.Errorf("job %s: %s, by %v, not maintenance, by %v:\n%s", job, answers[0].Cause, answers[0].EstimatedStart, start, text)
	}
	for _, want := range append(wants, awkwardReason) {
		if !strings.Contains(text, want) {
			t.Errorf("job %s: no %q in:\n%s", job, want, text)
		}
	}
}

// checkGap needs r01n01 and r01n02 to be idle.
func (c cluster) checkGap(t *testing.T) {
	c.submit(t, "old", "-l h=r01n01")
	c.awaitRunning(t, "old")
	window, said := c.add(t, "--at +2h --for 1h")
	for _, want := range []string{"no job without -l h_rt starts", "1 job may still be running", "(old) of demo on r01n01, no time limit"} {
		if !strings.Contains(said, want) {
			t.Errorf("add did not say %q:\n%s", want, said)
		}
	}
	long, unlimited := c.submit(t, "long", "-l h_rt=2:0:0,h=r01n02"), c.submit(t, "unlimited", "")
	c.submit(t, "short", "-l h_rt=1:0:0")
	c.awaitRunning(t, "old short")
	c.waitsFor(t, long, window.End, "It would not end before the maintenance", "-l h_rt=1:")
	c.demo.Sh(t, "muster job "+unlimited, "It has no time limit", awkwardReason)
	for _, login := range []string{loginToSh, loginToCsh} {
		c.demo.Sh(t, login, "Planned: Maintenance of the whole cluster, ", ": "+awkwardReason+"\n", "-l h_rt")
	}
	c.demo.Is(t, "sh -l -c true", "")
}

// checkLiftsItself runs no round, so that only qmaster can end the window.
func (c cluster) checkLiftsItself(t *testing.T, length string) {
	job := c.demo.Sh(t, "echo 'date +%s >started' | qsub -terse -h -cwd -o /dev/null -j y -l h=r01n02,h_rt=60")
	c.Sh(t, "muster maintenance add --at +2s --for "+length+" --reason brief-"+job+" r01n02; cp $state/windows.addresses $scratch; qalter -h U "+job)
	end := c.Sh(t, "cut -d ' ' -f 2 $scratch/windows.addresses")
	c.demo.Eventually(t, "test -s started && echo done", "done")
	c.demo.Sh(t, "test $(cat started) -ge $(("+end+" - 2))") // a node's clock may be that far off
	if notice := c.demo.Sh(t, loginToSh); strings.Contains(notice, "brief") {
		t.Errorf("the notice outlives the window:\n%s", notice)
	}
	c.Sh(t, "muster auto run; muster auto run")
	c.Is(t, "muster health history r01n02 | grep ': brief-"+job+"$' | grep -o ' maintenance[-a-z]* ' | xargs", "maintenance maintenance-end")
	c.Is(t, leftovers, "0")
}

// checkLoginNode makes r01n02 a login node. The window comes after the push.
// It needs FreeBSD nodes, since Debian's qconf shows nothing on a submit host.
func (c cluster) checkLoginNode(t *testing.T) {
	c.KeepSite(t)
	c.AddSettings(t, "[groups.login]\nrole = 'login'")
	c.Sh(t, "muster node set r01n02 groups=login; muster user push")
	login := c.On("r01n02").Behind("su demo -c")
	c.add(t, "--at now --for 1h r01n01")
	for _, script := range []string{loginToSh, loginToCsh} {
		login.Eventually(t, script, "Now: Maintenance of r01n01, ")
		login.Sh(t, script, ": "+awkwardReason+"\n")
	}
	t.Cleanup(func() {
		c.deleteJobs(t)
		c.demo.Sh(t, "rm ~/muster")
	})
	c.demo.Sh(t, `cp "$(command -v muster)" ~`)
	login.Sh(t, "cd; ./muster why "+c.submit(t, "waits", ""), "are in maintenance until")
}
