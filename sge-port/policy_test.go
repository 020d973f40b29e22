package sge_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"muster/lab/labtest"
)

// submit queues a job and gives its number.
func submit(t *testing.T, user labtest.Shell, arguments string) string {
	t.Helper()
	return user.Sh(t, "qsub -terse -j y -b y "+arguments)
}

// submitCleared is submit without sge_request, and so without qsub's own verifier.
func submitCleared(t *testing.T, user labtest.Shell, arguments string) string {
	t.Helper()
	return user.Sh(t, "qsub -clear -terse -j y -b y "+arguments)
}

// awaitWhy waits until `muster why` says that of the job.
func awaitWhy(t *testing.T, user labtest.Shell, job, want string) {
	t.Helper()
	user.Eventually(t, "muster why "+job, want)
}

const started = "it has started"

// checkFairShare and checkBackfill need four free slots, and no more. They leave jobs behind.
func checkFairShare(t *testing.T, lab *labtest.Lab, demo, ada labtest.Shell) {
	// Neither uses CPU time, and the light user's job runs for longer.
	for _, job := range []string{submit(t, demo, "-pe mpi 3 sleep 5"), submit(t, ada, "sleep 7")} {
		lab.Eventually(t, "qacct -j "+job, "exit_status")
	}
	lab.Sh(t, "qmod -d all.q")
	heavy, light := submit(t, demo, "-pe mpi 4 sleep 600"), submit(t, ada, "-pe mpi 4 sleep 600")
	lab.Eventually(t, "qstat -u '*' | awk 'NR == 3 && $2 > 0 { print $4 }'", "ada")
	lab.Sh(t, "qmod -e all.q")
	awaitWhy(t, ada, light, started)
	awaitWhy(t, demo, heavy, "The nodes are busy: it needs 4 slots, and running jobs leave 0.\n  It is first in line.")
}

func checkBackfill(t *testing.T, demo labtest.Shell) {
	first := submit(t, demo, "sleep 600")
	awaitWhy(t, demo, first, started)
	// The scheduler counts whole seconds: a job with no h_rt that starts in the same one ends in time, and may pass.
	time.Sleep(time.Second)
	wide := submit(t, demo, "-pe mpi 4 sleep 600")
	late, lateParallel := submit(t, demo, "sleep 600"), submit(t, demo, "-pe smp 2 sleep 600")
	awaitWhy(t, demo, lateParallel, "reserved for job "+wide)
	short := submit(t, demo, "-l h_rt=600 sleep 600")
	awaitWhy(t, demo, short, started)
	awaitWhy(t, demo, late, "reserved for job "+wide)
	demo.Sh(t, "qdel "+first+" "+short)
	awaitWhy(t, demo, wide, started)
}

func TestPolicy(t *testing.T) {
	t.Parallel()
	lab := labtest.New(t, 2, "[users.ada]\nuid = 5001")
	demo, ada := lab.As("demo"), lab.As("ada")
	subtest := func(name string, test func(*testing.T)) {
		t.Run(name, test)
		lab.Eventually(t, `qdel -u '*' >/dev/null || true; qstat -u '*' | grep . || echo empty`, "empty")
	}

	subtest("a light user overtakes a heavy one", func(t *testing.T) { checkFairShare(t, lab, demo, ada) })
	subtest("a wide job gathers slots, and a short one fills the gap", func(t *testing.T) { checkBackfill(t, demo) })
	subtest("estimated starts are the scheduler's reservations", func(t *testing.T) { checkEstimates(t, lab, demo) })
	subtest("a request that no node can meet is named", func(t *testing.T) { checkImpossibleRequests(t, lab, demo) })
	subtest("memory is booked and enforced", func(t *testing.T) {
		const take200M = " dd if=/dev/zero of=/dev/null bs=200M count=1"
		demo.Fails(t, "timeout 240 qrsh -now no -l h_vmem=100M"+take200M, "memory exhausted")
		demo.Sh(t, "timeout 240 qrsh -now no -l h_vmem=400M"+take200M, "1+0 records out")
		demo.Is(t, "timeout 240 qrsh -now no 'ulimit -v; grep ^h_vmem $SGE_JOB_SPOOL_DIR/config | head -1'", "unlimited\nh_vmem=INFINITY")
		most := lab.Sh(t, `awk '/MemTotal/ { printf "-l h_vmem=%dK ", $2 * 0.6 }' /proc/meminfo`)
		pair := submit(t, demo, most+" -pe mpi 2 sleep 600")
		awaitWhy(t, demo, pair, started+" on r01n[01-02]")
		third, plain := submit(t, demo, most+" sleep 600"), submit(t, demo, "sleep 600")
		awaitWhy(t, demo, plain, started)
		awaitWhy(t, demo, third, "running jobs have booked the memory")
		awaitWhy(t, demo, submitCleared(t, demo, strings.Replace(most, "h_vmem", "mem_free", 1)+" true"), "running jobs have booked the memory")
		awaitWhy(t, demo, submit(t, demo, "-l h_vmem=99999G true"), "Submit it again with a smaller -l h_vmem")
	})
	subtest("why names each cause", func(t *testing.T) {
		held := submit(t, ada, "-h true")
		lab.Sh(t, "qmod -d all.q@r01n02")
		for arguments, want := range map[string]string{
			"-hold_jid " + held:                   "It waits for job " + held + " to end.",
			"-h -t 1-3":                           "tasks 1-3:1\n  It is on hold.",
			"-a 203701020304":                     "not to start before 2037-01-02 03:04:00",
			"-wd /nowhere":                        "can't chdir to /nowhere",
			"-pe mpi 5":                           "never start: it needs 5 slots, and the nodes that it may use have 4.",
			"-pe mpi 3":                           "r01n02: closed by the admin",
			"-l hostname=r01n02":                  "r01n02: closed by the admin",
			"-q all.q@r01n02":                     "r01n02: closed by the admin",
			"-l arch=vax":                         "no node matches",
			"-l mem_used=1":                       "the scheduler says:\n    (-l mem_used=1) cannot run",
			"-h -v \"X=$(printf '\\001\\377<')\"": "It is on hold.",
		} {
			awaitWhy(t, ada, submit(t, ada, arguments+" true"), want)
		}
		ada.Sh(t, "muster why --json", `"cause": "nodes-out"`, `"cause": "error"`)
		demo.Is(t, "muster why", "you have no waiting job")
		demo.Fails(t, "muster why 99999", "muster job 99999")
		demo.Fails(t, "muster why all", "not a job's number")
		lab.Sh(t, "qdel -u ada; qmod -e all.q")
	})
	subtest("slots are kept for short jobs", func(t *testing.T) {
		lab.Sh(t, `printf '[scheduler]\nshort_percent = 30\nshort_minutes = 10\n' >>/etc/muster/cluster.toml; muster apply`, "keep 1 slot for short jobs")
		awaitWhy(t, demo, submit(t, demo, "-pe mpi 3 sleep 600"), started)
		long := []string{submitCleared(t, demo, "-l long_slots=0 sleep 600")}
		for _, request := range []string{"", "-l h_rt=0:10:01", "-l h_rt=INFINITY", "-l long_slots=0"} {
			long = append(long, submit(t, demo, request+" sleep 600"))
		}
		demo.Is(t, "timeout 240 qrsh -now no -l h_rt=0:10:00,h_vmem=1G 'ulimit -v'", "1048576")
		for _, job := range long {
			awaitWhy(t, demo, job, "kept for short jobs")
		}
		demo.Sh(t, "qdel -u demo")
		awaitWhy(t, demo, submit(t, demo, "-pe mpi 4 sleep 600"), started)
	})
	subtest("what the admin tunes stays, and what the site changes is set", func(t *testing.T) {
		lab.Sh(t, `f=$(mktemp); qconf -ssconf | sed /^max_reservation/s/32/7/ >$f; qconf -Msconf $f; rm $f
			qconf -drqs muster_memory; echo 'default_memory = "300M"' >>/etc/muster/cluster.toml; muster apply`)
		lab.Is(t, "muster apply; qconf -ssconf | awk '/^max_reservation/ { print $2 }'; ! qconf -srqsl 2>/dev/null", "nothing to change\n7")
		demo.Is(t, "timeout 240 qrsh -now no 'ulimit -v'", fmt.Sprint(300<<10))
	})
}
