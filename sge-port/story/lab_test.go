package story_test

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"testing"

	"muster/lab/labtest"
	"muster/sge-port/usage"
)

func submit(t *testing.T, user labtest.Shell, options, script string) string {
	t.Helper()
	number, _, _ := strings.Cut(user.Sh(t, "qsub -terse -cwd "+options+" <<'END'\n"+script+"\nEND"), ".")
	return number
}

// await waits until the story has the first of wants, and then it must have the others.
func await(t *testing.T, user labtest.Shell, job string, wants ...string) {
	t.Helper()
	told := user.Eventually(t, "muster job "+job, wants[0])
	for _, want := range wants {
		if !strings.Contains(told, want) {
			t.Errorf("the story does not say %q:\n%s", want, told)
		}
	}
}

// checkQacct compares the totals. qacct gives no core-hours, so they are summed from its records, of which a parallel job's last is its own.
func checkQacct(t *testing.T, user labtest.Shell) {
	var report usage.Report
	if err := json.Unmarshal([]byte(user.Sh(t, "muster usage --from 2000-01-01 --user demo --json")), &report); err != nil {
		t.Fatal(err)
	}
	sums := user.Sh(t, `qacct -o demo -j | awk '
		$1 == "jobnumber" || $1 == "taskid" { id = $1 == "taskid" ? id "." $2 : $2 }
		$1 == "start_time" { ran = $2 != "-/-" }
		$1 == "slots" { slots = $2 }
		$1 == "ru_wallclock" && ran { held[id] = slots * $2 }
		END { for (id in held) { jobs++; sum += held[id] }; print jobs, sum }'
		qacct -o demo | awk '$1 == "demo" { print $5 }'`)
	for i, ours := range []float64{float64(report.Total.Jobs), report.Total.CoreHours * 3600, report.Total.CPUHours * 3600} {
		if theirs, _ := strconv.ParseFloat(strings.Fields(sums)[i], 64); theirs == 0 || math.Abs(ours-theirs) > 0.01 {
			t.Errorf("qacct's jobs, core-seconds and CPU seconds are %q, but muster has %+v", sums, report.Total)
		}
	}
}

func TestStoriesOfRealJobs(t *testing.T) {
	t.Parallel()
	l := labtest.New(t, 2, "[users.ada]\nuid = 5001")
	demo, dir := l.JobDirectory(t, "demo")
	// As with images whose execd charges for slots.
	l.Sh(t, "qconf -mattr pe accounting_summary FALSE mpi")
	const all = "-l h_rt=600,h_cpu=300,h_vmem=200M"
	var (
		parallel = submit(t, demo, "-pe mpi 4 -j y", "for node in r01n01 r01n02; do qrsh -inherit $node sleep 1; done")
		tooLong  = submit(t, demo, all+",h_rt=3", "sleep 600")
		tooBusy  = submit(t, demo, all+",h_cpu=1", "while :; do :; done")
		tooLarge = submit(t, demo, all, "for i in 1 2 3; do dd if=/dev/zero bs=120M count=1 | sleep 600 & done; wait")
		refused  = submit(t, demo, all+" -N big -e 'errors of $JOB_ID'", "dd if=/dev/zero of=/dev/null bs=300M count=1")
		array    = submit(t, demo, "-t 1-5 -N sweep", "echo task $SGE_TASK_ID; case $SGE_TASK_ID in 2 | 4) exit 3 ;; 5) sleep 600 ;; esac")
		held     = submit(t, demo, "-h", "true")
		broken   = submit(t, demo, "-o /no/such/file", "true")
	)

	t.Run("each limit is named", func(t *testing.T) {
		await(t, demo, tooLong, "): out of time", "h_rt=0:00:03")
		await(t, demo, tooBusy, "): out of CPU time", "h_cpu=0:00:01")
		await(t, demo, tooLarge, "): out of memory", "killed for passing its limit, h_vmem=200M", "-l h_vmem=400M")
		await(t, demo, refused, "): out of memory", "dd: memory exhausted", dir+"/errors of "+refused, dir+"/big.o"+refused)
	})
	t.Run("another user sees no path and no output", func(t *testing.T) {
		if told := l.As("ada").Sh(t, "muster job "+refused+"; muster job --json "+refused, "exit status 1"); strings.Contains(told, dir) || strings.Contains(told, "dd:") {
			t.Error(told)
		}
	})
	t.Run("a parallel job names its nodes", func(t *testing.T) {
		await(t, demo, parallel, "): succeeded", "r01n[01-02], in all.q", "Slots         4")
	})
	t.Run("an array is followed to its end", func(t *testing.T) {
		await(t, demo, array, "5 tasks: 2 failed, 1 running, 2 succeeded", "): running", "2 failed: 2,4")
		await(t, demo, array+".4", "exit status 3", "  task 4", dir+"/sweep.o"+array+".4")
		l.Sh(t, "qdel "+array)
		await(t, demo, array+".5", "deleted by root")
	})
	t.Run("a job that never ran", func(t *testing.T) {
		await(t, demo, held, "It is on hold", "): waiting")
		await(t, demo, broken, "could not be opened", "/no/such/file", "qmod -cj "+broken)
		demo.Sh(t, "qdel "+held+" "+broken)
		await(t, demo, held, "): deleted", "by demo")
		await(t, demo, broken, "): could not start", `can't open output file "/no/such/file"`)
		demo.Fails(t, "muster job 99999", "neither in the queue nor in the records")
	})
	t.Run("usage agrees with qacct", func(t *testing.T) { checkQacct(t, demo) })
	t.Run("rotation loses nothing", func(t *testing.T) {
		const report = "muster usage --from 2000-01-01 --csv"
		before := demo.Sh(t, report)
		l.Sh(t, "cd "+l.HeadPlatform().SGECommon+`; for file in accounting submissions /var/spool/gridengine/qmaster/messages; do mv $file $file.0; gzip $file.0; done`)
		demo.Is(t, report, before)
		await(t, demo, array+".5", "deleted by root", dir)
		await(t, demo, submit(t, demo, "", "true"), "): succeeded", dir)
	})
	t.Run("the records speak while qmaster is down", func(t *testing.T) {
		queued := submit(t, demo, "-h", "true")
		l.Sh(t, labtest.Kill("sge_qmaster"))
		defer l.Sh(t, "muster apply")
		demo.Sh(t, "muster job "+tooLong, "): out of time", "warning: qmaster does not answer")
		demo.Fails(t, "muster job "+queued, "qmaster does not answer")
	})
}
