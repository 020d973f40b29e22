package upgrade_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"muster/lab"
	"muster/lab/labtest"
)

// stream is a user who keeps submitting jobs. Each job that gets to its end leaves a line under `ended`.
type stream struct {
	labtest.Shell
	enter string // goes to its directory
}

// startStream keeps count jobs of that length in the queue.
func startStream(t *testing.T, l *labtest.Lab, count int, length time.Duration) stream {
	t.Helper()
	s := stream{Shell: l.As(lab.DemoUser)}
	dir := s.Sh(t, "mktemp -d $HOME/stream.XXXXXX")
	s.enter = "cd " + dir + "; "
	// A file for each job, since appends from two NFS clients can overwrite each other.
	s.Sh(t, s.enter+fmt.Sprintf(`mkdir ended; echo 'sleep %g; echo $JOB_ID $(cat /etc/muster-image) >>ended/$JOB_ID' >stream.sh; : >submitted
		(until [ -e stop ]; do
			[ "$(qstat | grep -c stream)" -ge %d ] || qsub -terse -cwd -o /dev/null -j y stream.sh >>submitted
			sleep %g
		done; : >stopped) </dev/null >/dev/null 2>&1 &`, length.Seconds(), count, length.Seconds()/4))
	t.Cleanup(func() {
		s.Sh(t, s.enter+`: >stop; for try in $(seq 60); do [ -e stopped ] || sleep 1; done; qdel stream.sh || :; cd; rm -r `+dir)
	})
	return s
}

// checkNoneLost ends the stream. Each job must have ended once, and some on each of the images.
func (s stream) checkNoneLost(t *testing.T, images ...string) {
	t.Helper()
	for _, image := range images {
		s.Eventually(t, s.enter+"cat ended/*", " "+image)
	}
	s.Eventually(t, s.enter+`: >stop; [ -e stopped ] && ! qstat | grep stream && echo idle`, "idle")
	submitted := s.Sh(t, s.enter+"sort -n submitted")
	s.Is(t, s.enter+"cat ended/* | cut -d' ' -f1 | sort -n", submitted)
	t.Log(len(strings.Fields(submitted)), "jobs")
}

func allRun(t *testing.T, l *labtest.Lab, image string) {
	t.Helper()
	l.Is(t, "muster run -c 'cat /etc/muster-image' @all | cut -d' ' -f2 | uniq", image)
	l.Is(t, "muster nodes --state drained; qconf -sql | grep canary || :", "")
}

func checkFailedCanaryJob(t *testing.T, l *labtest.Lab, jobs stream, old, image string) {
	l.Fails(t, "muster upgrade "+image+" @all --canary r01n01 --job 'exit 7'", image+": rolled back", "its job failed (exit status 7)")
	allRun(t, l, old)
	jobs.Sh(t, jobs.enter+"! grep -r "+image+" ended")
}

// background is an upgrade of all nodes that runs while the test looks on.
type background struct {
	*labtest.Lab
	image, log, pid string
}

func startUpgrade(t *testing.T, l *labtest.Lab, image, options string) *background {
	t.Helper()
	b := &background{Lab: l, image: image, log: l.Sh(t, "mktemp")}
	b.pid = l.Sh(t, fmt.Sprintf(`muster upgrade %s @all %s --job 'grep -x %[1]s /etc/muster-image' </dev/null >%[3]s 2>&1 & echo $!`, image, options, b.log))
	t.Cleanup(func() {
		if b.pid != "" {
			l.Sh(t, "kill -KILL "+b.pid+" || :")
		}
		t.Log(l.Sh(t, "cat "+b.log+"; rm "+b.log))
	})
	return b
}

// await waits for the upgrade to print a line that matches, and fails if it ends first.
func (b *background) await(t *testing.T, pattern string) {
	t.Helper()
	b.Sh(t, fmt.Sprintf("until grep -q '%s' %s; do kill -0 %s; sleep 1; done", pattern, b.log, b.pid))
}

func (b *background) killWhileRolling(t *testing.T) {
	t.Helper()
	b.await(t, "rolling: .*rebooting")
	b.Sh(t, "kill -KILL "+b.pid)
	b.pid = ""
	b.Eventually(t, "muster upgrade --status", "stopped; `muster upgrade "+b.image+" '@all'` takes it up")
}

func (b *background) takeUp(t *testing.T, old string) {
	t.Helper()
	b.Fails(t, "muster upgrade "+old+" @all", "an upgrade is unfinished")
	t.Log(b.Sh(t, "muster upgrade "+b.image+" @all", "taking up", fmt.Sprintf("%s: done: %d upgraded", b.image, len(b.Nodes))))
	allRun(t, b.Lab, b.image)
}
