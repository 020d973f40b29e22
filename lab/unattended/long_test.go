package unattended_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestLongBlackHolesAndLostJobs(t *testing.T) {
	c := newCluster(t, labtest.FreeBSDHead(t), keepFailed+"\nrepair_after = \"1s\"")
	step := labtest.Steps(t)
	step("a script that fails everywhere drains nothing", func(t *testing.T) { checkBadScriptDrainsNothing(t, c) })
	step("a black hole is drained, and its jobs run again", func(t *testing.T) { checkBlackHole(t, c) })
	step("one whose health checks then find why needs no resume", func(t *testing.T) { checkLateFault(t, c) })
	step("a node that is cut off keeps its jobs", func(t *testing.T) { checkCutOffNodeKeepsItsJobs(t, c) })
	step("a node that is off loses them", func(t *testing.T) { checkNodeThatIsOff(t, c) })
	step("so does one that restarts", func(t *testing.T) { checkNodeThatRestarts(t, c) })
	step("a job that had ended before that is reported, and does not run again", func(t *testing.T) {
		job := startOnSecondNode(t, c, "-r y")[0]
		c.On("r01n02").Sh(t, "pkill -STOP -x sge_execd")
		c.user(t, "rm stall/*")
		c.On("r01n02").Eventually(t, "cat /var/spool/gridengine/execd/*/active_jobs/"+job+".1/exit_status", "0")
		c.On("r01n02").Sh(t, flushDisk)
		c.PowerCycle(t, 2)
		c.roundsUntil(t, queueIsEmpty, "the queue is empty")
		c.mustHaveRun(t, job, "r01n02", "r01n02")
		c.user(t, "muster job "+job, "succeeded")
	})
	step("a node that panics is repaired, and its panic kept", func(t *testing.T) {
		c.Sh(t, `echo 'repair = true' >>$site/cluster.toml; muster apply`)
		job := startOnSecondNode(t, c, "-r y")[0]
		c.On("r01n02").Sh(t, "logger -t trial about to panic; sysctl kern.panic_reboot_wait_time=-1; daemon -f sh -c 'sleep 2; sysctl debug.kdb.panic=1'")
		c.roundsUntil(t, "muster health history r01n02", "being power-cycled")
		c.user(t, "rm stall/*")
		c.roundsUntil(t, "muster health history r01n02", "it restarted; requeued "+job)
		c.roundsUntil(t, "muster health history r01n02", "back in service")
		c.roundsUntil(t, queueIsEmpty, "the queue is empty")
		c.Sh(t, "muster health history --evidence r01n02", "panic: kdb_sysctl_panic", "about to panic")
	})
}
