package sge_test

import (
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab/labtest"
	"muster/racks"
)

const (
	declaredUsers = "[users.ada]\nuid = 5001\n[groups.login]\nrole = 'login'\n"
	// r01n01 is in three queues, and r01n02 in two.
	declaredOffers = `[scheduler]
max_user_slots = 3
[resources]
matlab = 1
[groups.gpu]
resources = { gpu = 1 }
[queues.big]
nodes = "@gpu"
max_time = "48h"
projects = ["astro"]
[queues.quick]
max_time = "2s"
[projects.astro]
members = ["ada"]
share = 60
max_slots = 2
[projects.climate]
share = 40
`
	// byHand is what an admin adds to muster's objects, and beside them.
	byHand = `qconf -mattr queue notify 00:00:42 big.q; qconf -mattr exechost complex_values h_fsize=9G r01n01; qconf -au guest project_astro
qconf -astnode /astro/ada=7; qconf -sprj climate | sed 's/^name.*/name own/; s/^acl.*/acl NONE/' >/run/own; qconf -Aprj /run/own; qconf -astnode /own=5
qconf -srqs muster_projects | sed '/^}/i limit projects own to slots=1' >/run/rules; qconf -Mrqs /run/rules muster_projects`
	scheduler = `{ qconf -sql; qconf -sprjl; qconf -sul; qconf -shgrpl; qconf -srqs; qconf -sstree; qconf -sc | cut -d' ' -f1; qconf -se global
qconf -se r01n01 | grep complex_values; } | xargs`
)

// declare applies the lab's first settings with these tables.
func declare(t *testing.T, l *labtest.Lab, tables string, wants ...string) {
	t.Helper()
	l.Sh(t, "cd /etc/muster; cp -n cluster.toml /run/first.toml; { cat /run/first.toml; echo "+shellescape.Quote(tables)+"; } >cluster.toml; muster apply", wants...)
}

func TestDeclaredPolicy(t *testing.T) {
	t.Parallel()
	l := labtest.New(t, 2, declaredUsers)
	demo, ada := l.As("demo"), l.As("ada")
	step := labtest.Steps(t)
	endJobs := func(t *testing.T) {
		l.Eventually(t, `qdel -u '*' >/dev/null || true; qstat -u '*' | grep . || echo empty`, "empty")
	}

	step("built-in resources are known", func(t *testing.T) {
		known := strings.Join(racks.BuiltInResources, "|")
		l.Is(t, `qconf -sc | awk '!/^#|^muster_/ { print $1; print $2 }' | grep -Evx '`+known+`' || true`, "")
	})
	step("new queues keep a drain, and do not cut a waiting job short", func(t *testing.T) {
		early := submit(t, demo, "-h sleep 600")
		l.Sh(t, "muster drain r01n02; muster node set r01n01 groups=gpu")
		declare(t, l, declaredOffers, "keep r01n02 drained", "waiting jobs that name no queue and no time: "+early)
		l.Is(t, "muster apply; qselect -qs d | xargs; muster resume r01n02 >/dev/null 2>&1; qmod -d all.q >/dev/null", "nothing to change\nall.q@r01n02 quick.q@r01n02")
		l.Is(t, "muster nodes --state drained", "")
		late, stated := submitCleared(t, demo, "true"), submit(t, demo, "-l h_rt=2 sleep 600")
		demo.Sh(t, "qrls "+early)
		demo.Eventually(t, "qacct -j "+stated+" | xargs", "qname quick.q")
		for _, job := range []string{early, late} {
			awaitWhy(t, demo, job, "r01n[01-02]: closed by the admin")
		}
		endJobs(t)
		l.Sh(t, "qmod -e all.q")
	})
	step("queues share a node's cores, and projects and caps hold", func(t *testing.T) {
		wide := submit(t, ada, "-q big.q -pe smp 2 -l gpu=1 sleep 600")
		awaitWhy(t, ada, wide, started)
		ada.Sh(t, "qstat -j "+wide+" | xargs", "project: astro")
		l.Sh(t, "muster status", "slots in use: 2 of 4")
		demo.Fails(t, "qsub -P astro -b y true", `no access to project "astro"`)
		awaitWhy(t, ada, submit(t, ada, "-R n true"), "the project astro may hold 2 at once.\n  Running jobs under that cap hold 2")
		awaitWhy(t, ada, submit(t, ada, "-q big.q -l h_rt=48:00:01 true"), "its -l h_rt is over 48:00:00")
		awaitWhy(t, demo, submit(t, demo, "-l matlab=1 sleep 600"), started)
		for arguments, want := range map[string]string{
			"-q all.q@r01n01": "The nodes are busy",
			"-q big.q":        "big.q is only for the project astro",
			"-l matlab=1":     "it needs matlab=1, and running jobs leave 0",
			"-l matlab=2":     "never start: it needs matlab=2, and the cluster has 1",
			"-l gpu=1":        "it needs gpu=1, and running jobs leave 0",
			"-l gpu=2":        "never start: it needs gpu=2, and the nodes that it may use have at most 1",
			"-pe mpi 3":       "over a cap: it needs 3 slots, and one user may hold 3 at once",
			"-pe mpi 4":       "never start: it needs 4 slots, and one user may hold 3 at once",
			"-pe mpi 5":       "the nodes that it may use have 4.",
		} {
			awaitWhy(t, demo, submit(t, demo, "-R n "+arguments+" true"), want)
		}
		// The scheduler has been through them all by the time that it starts this one.
		awaitWhy(t, demo, submit(t, demo, "-p -9 sleep 600"), started)
		l.Is(t, "qstat -u '*' -s p | grep -c qw", "11")
		endJobs(t)
		l.Eventually(t, "qstat -j "+submit(t, demo, "-pe mpi 4 true"), "only offers 3 slots")
		endJobs(t)
	})
	step("a locked user's jobs are refused, wait, or run on", func(t *testing.T) {
		running, waiting := submit(t, ada, "sleep 600"), submit(t, ada, "-h sleep 600")
		awaitWhy(t, ada, running, started)
		l.Sh(t, `f=/run/global; qconf -sconf | sed 's/^xuser_lists.*/xuser_lists arusers/' >$f; qconf -Mconf $f; muster user lock ada; qrls `+waiting)
		const asAda = "cd /; setpriv --reuid 5001 --regid 5001 --clear-groups "
		l.Fails(t, asAda+"qrsh true", "the account ada is locked or has expired")
		l.Fails(t, asAda+"qsub -clear -b y true", "not allowed to submit jobs")
		l.Eventually(t, "qstat -j "+waiting, "has no permission for host")
		l.Sh(t, "muster why "+waiting+" "+running+"; qconf -sconf", "The account ada is locked", started, "arusers,muster_locked")
		l.Sh(t, "muster user unlock ada")
		awaitWhy(t, ada, waiting, started)
		endJobs(t)
	})
	step("what the admin tuned outlives a change", func(t *testing.T) {
		l.Sh(t, byHand)
		changes := strings.NewReplacer("48h", "72h", "gpu = 1", "gpu = 2", "share = 60", "share = 70", "max_slots = 2", "max_slots = 3", `["ada"]`, `["ada", "demo"]`)
		declare(t, l, changes.Replace(declaredOffers))
		l.Sh(t, "qconf -sq big.q | xargs; qconf -su project_astro; "+scheduler, "notify 00:00:42", "h_rt 72:00:00", "ada,guest,demo", "gpu=2", "h_fsize=9G",
			"name=astro type=0 shares=70", "name=ada type=0 shares=7", "name=own", "astro to slots=3", "own to slots=1")
	})
	step("removing it all loses no job", func(t *testing.T) {
		running := submit(t, ada, `-q big.q -l gpu=1,matlab=1 -N waits 'until [ -e stop ]; do sleep 0.2; done'`)
		awaitWhy(t, ada, running, started)
		waiting := submit(t, ada, "-h -q big.q true")
		declare(t, l, "", "the queue big.q stays until its jobs end ("+running+")", "the project astro stays", "the resource gpu stays", "remove the queue quick.q")
		ada.Fails(t, "qsub -P astro -b y true", "no access")
		ada.Eventually(t, "touch stop; qacct -j "+running+" | xargs", "failed 0 exit_status 0")
		l.Sh(t, "muster apply", "remove the queue big.q", "`qalter -q` gives them another queue: "+waiting, "remove the resource gpu")
		ada.Sh(t, "qrls "+waiting)
		awaitWhy(t, ada, waiting, "no node matches its -q")
		ada.Eventually(t, "qalter -q all.q "+waiting+" || true; qacct -j "+waiting+" | xargs", "failed 0 exit_status 0")
		l.Sh(t, "muster apply", "remove the project astro")
		l.Is(t, "muster apply", "nothing to change")
		left := l.Sh(t, scheduler, "all.q own ", "own to slots=1", "name=own", "complex_values h_fsize=9G")
		for _, name := range []string{"astro", "climate", "big", "quick", "matlab", " gpu", "no_project", "muster_users", "slots=2"} {
			if strings.Contains(left, name) {
				t.Errorf("%s is left in: %s", name, left)
			}
		}
	})
	step("a node that becomes a login node finishes its job, and submits", func(t *testing.T) {
		job := submit(t, demo, `-l h=r01n02 -N waits 'until [ -e stop ]; do sleep 0.2; done'`)
		awaitWhy(t, demo, job, started)
		l.Sh(t, "muster node set r01n02 groups=login; muster user push", "r01n02 takes no more jobs")
		demo.Eventually(t, "touch stop; qacct -j "+job+" | xargs", "failed 0 exit_status 0")
		l.Sh(t, "muster apply", "remove r01n02")
		l.On("r01n02").Is(t, `su demo -c 'cd; timeout 240 qrsh -now no -l mem_free=1M hostname'`, "r01n01")
		l.Is(t, "muster node set r01n02 groups= >/dev/null 2>&1; { qconf -ss; qselect; } | xargs", "head all.q@r01n01 all.q@r01n02")
	})
}
