package unattended_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"muster/lab"
	"muster/lab/labtest"
	"muster/sge-port/accounting"
)

func wiredLab(t *testing.T, nodes int, settings string) cluster {
	return newCluster(t, labtest.Start(t, lab.Options{Nodes: nodes, Wired: true}), settings)
}

func TestBlackHolesAndLostJobs(t *testing.T) {
	t.Parallel()
	c, step := wiredLab(t, 2, keepFailed), labtest.Steps(t)
	step("a script that fails everywhere drains nothing", func(t *testing.T) { checkBadScriptDrainsNothing(t, c) })
	step("a black hole is drained, and its jobs run again", func(t *testing.T) { checkBlackHole(t, c) })
	step("one whose health checks then find why needs no resume", func(t *testing.T) { checkLateFault(t, c) })
	step("a node that is cut off keeps its jobs", func(t *testing.T) { checkCutOffNodeKeepsItsJobs(t, c) })
	step("a node that is off loses them", func(t *testing.T) { checkNodeThatIsOff(t, c) })
	step("so does one that restarts", func(t *testing.T) { checkNodeThatRestarts(t, c) })
	step("a parallel job starts again only once its old script is dead", func(t *testing.T) { checkParallelJob(t, c) })
	step("a job that is lost a third time waits for its owner", func(t *testing.T) {
		job := startOnSecondNode(t, c, "-r y -t 7")[0]
		earlier := fmt.Sprintf(`%d\t%s\t7\trequeued\tr01n01 restarted\n`, time.Now().Unix(), job)
		c.Sh(t, "printf '"+earlier+earlier+"' >>"+accounting.PathsOn(c.HeadPlatform()).Losses()+"; sleep 1")
		c.PowerCycle(t, 2)
		c.roundsUntil(t, "qstat -u '*'", "hRq")
		c.demo.Eventually(t, "cat /var/mail/demo", "on three nodes that went down")
		c.user(t, "rm stall/*; qrls "+job)
		c.roundsUntil(t, "muster job "+job, "1 succeeded")
	})
	step("a pause stops cron's rounds, and a failing round is seen", func(t *testing.T) {
		const cron = `sed -n 's/^[*].* root //p' /etc/cron.d/muster-auto | sh 2>/dev/null; `
		c.Sh(t, "echo '{' >$state/auto/lost-jobs.json; "+cron+"muster auto status", "paused by")
		c.Fails(t, "muster auto resume; "+cron+"muster auto status", "the last round failed", "lost-jobs.json")
		c.Sh(t, "rm $state/auto/lost-jobs.json; "+cron+"muster auto status", "the last round ran at")
		c.Fails(t, "touch -d '1 hour ago' $state/auto; muster auto status", "no round has run since")
	})
}

func checkParallelJob(t *testing.T, c cluster) {
	c.user(t, `echo 'flock -n lock sh work.sh || : >overlap' >parallel.sh; : >stall/r01n01`)
	job := c.submit(t, "-r y -pe mpi 2-4 -masterq all.q@r01n01 parallel.sh")
	c.demo.Eventually(t, "ls "+c.dir+"/stalled; qstat", " r ")
	c.Sh(t, "muster auto run; sleep 2; qstat -u '*' -g t", "all.q@r01n02")
	c.PowerCycle(t, 2)
	c.roundsUntil(t, "ls started | grep -c '^"+job+"[.]' | sed 's/$/ starts/'; [ ! -e overlap ] || echo 2 starts", "2 starts")
	c.user(t, "rm stall/*; [ ! -e overlap ]")
	c.roundsUntil(t, queueIsEmpty, "the queue is empty")
	c.mustHaveRun(t, job, "r01n01 r01n01", "r01n01")
	c.demo.Eventually(t, "cat /var/mail/demo", "The scheduler will not put it on r01n02 again")
}

func TestRepairIsBounded(t *testing.T) {
	t.Parallel()
	c, step := wiredLab(t, 3, "[auto]\nrepair_after = \"1s\""), labtest.Steps(t)
	c.Sh(t, "muster auto run")
	isUntouched := func(t *testing.T) {
		c.Is(t, "muster health history | grep -c 'hung\\|repaired' || :; muster nodes --state off; qselect -qs d 2>/dev/null || :", "0")
	}
	step("it is off by default", func(t *testing.T) {
		c.machine(t, "r01n03", "machine freeze $id")
		awaitUnheard(t, c, "r01n03")
		c.Is(t, "muster auto run; sleep 1; muster auto run", "")
		isUntouched(t)
		c.PowerCycle(t, 3)
	})
	step("nodes that fall silent together are left alone, and the admin is told once", func(t *testing.T) {
		c.Sh(t, `echo 'repair = true' >>$site/cluster.toml; muster apply; muster auto run`)
		for _, node := range c.Nodes[1:] {
			c.machine(t, node, "ip link set m$id down")
		}
		awaitUnheard(t, c, "r01n02")
		awaitUnheard(t, c, "r01n03")
		c.roundsUntil(t, "muster auto status", "r01n[02-03] fell silent together")
		c.Is(t, "muster auto run", "")
		isUntouched(t)
		for _, node := range c.Nodes[1:] {
			c.machine(t, node, "ip link set m$id up")
		}
		c.Eventually(t, "muster nodes --fold --state idle", "r01n[01-03]")
		if status := c.Sh(t, "muster auto run; muster auto status"); strings.Contains(status, "silent") {
			t.Error(status)
		}
		c.Eventually(t, "grep -rh '^Subject: lab: ' /var/mail | grep -c 'fell silent together' | sed 's/^/:/; s/$/./'", ":1.")
	})
}
