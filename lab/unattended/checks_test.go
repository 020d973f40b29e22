package unattended_test

import (
	"fmt"
	"testing"
)

// These checks need two nodes, r01n01 and r01n02, with two slots and a BMC each.

const keepFailed = "[auto]\nkeep_failed = \"30m\""

// flushDisk has a FreeBSD node's spool outlast a power cut, as that of a longer job does.
// With soft updates, sync(8) leaves new directories unwritten.
const flushDisk = `[ "$(uname)" = Linux ] || find /var/spool/gridengine/execd -exec fsync {} +`

func checkBadScriptDrainsNothing(t *testing.T, c cluster) {
	plain, kept := c.submit(t, "-t 1-24 -N bad -b y 'exit 5'"), c.submit(t, "-r y -N bad2 -b y 'exit 5'")
	c.roundsUntil(t, `qstat -u '*' | awk 'NR > 2 { printf "[%s %s]", $1, $5 } END { print "." }' | sed 's/^/:/'`, ":["+kept+" Eqw].")
	c.Is(t, "muster auto run; muster nodes --state drained", "")
	c.user(t, "muster job "+plain, "24 failed")
	c.user(t, "muster job "+kept, "It failed with exit status 5", "muster keeps this failed job")

	c.Sh(t, `edit 's/^keep_failed.*/keep_failed = "1s"/' $site/cluster.toml`)
	c.roundsUntil(t, queueIsEmpty, "the queue is empty")
	c.Sh(t, `edit 's/^keep_failed.*/keep_failed = "30m"/' $site/cluster.toml`)
	c.user(t, "muster job --json "+kept, `"outcome": "failed"`, `"exit_status": 5`)
}

const tasks = 50

// feedBlackHole has the node fail its share of an array, with no round meanwhile.
func feedBlackHole(t *testing.T, c cluster, node string) (array string) {
	t.Helper()
	c.On(node).Sh(t, "mv /etc/licence /etc/licence.gone")
	array = c.submit(t, fmt.Sprintf("-r y -t 1-%d work.sh", tasks))
	c.Eventually(t, "qstat -u '*' | awk 'NR > 2 && $5 != \"Eqw\" { n++ } END { print n + 0, \"left\" }' | sed 's/^/:/'", ":0 left")
	return array
}

func checkBlackHole(t *testing.T, c cluster) {
	array := feedBlackHole(t, c, "r01n02")
	c.Sh(t, "muster auto run --dry-run", "r01n02: black-hole: ")
	c.Is(t, "muster nodes --state drained", "")

	c.roundsUntil(t, queueIsEmpty, "the queue is empty")
	c.Is(t, "muster nodes --state drained", "r01n02")
	c.Sh(t, "muster status", "black hole: ", "exit status 3")
	c.Sh(t, "muster health history r01n02", "black-hole", "that it had failed")
	c.user(t, "muster job "+array, fmt.Sprint(tasks, " succeeded"))
	c.demo.Is(t, "cd "+c.dir+"; ls ended | grep -c '^"+array+"[.]'", fmt.Sprint(tasks))
	c.Eventually(t, "grep -rhc '^Subject: lab: r01n02 is drained as a black hole' /var/mail | grep -vx 0", "1")
	c.demo.Eventually(t, "cat /var/mail/demo", "Jobs of yours failed on r01n02")

	c.On("r01n02").Sh(t, "mv /etc/licence.gone /etc/licence")
	c.Is(t, "muster resume r01n02 2>/dev/null; muster auto run; muster nodes --state drained", "")
}

// checkLateFault has the health checks find the cause only after the drain, as when a disk fills between two reports.
func checkLateFault(t *testing.T, c cluster) {
	c.Sh(t, `mkdir -p $site/checks/all; echo '[ ! -e /etc/found ] || { echo has no licence; exit 1; }' >$site/checks/all/licence
		muster apply; muster push @all`)
	array := feedBlackHole(t, c, "r01n01")
	c.roundsUntil(t, "muster nodes --state drained", "r01n01")
	c.roundsUntil(t, "muster health checks", "in force")

	c.On("r01n01").Sh(t, ": >/etc/found; sh /etc/muster/health/probe now")
	c.Eventually(t, "muster auto run --dry-run", "r01n01: black-hole: left to its health checks")
	c.Is(t, "muster nodes --state drained", "r01n01")
	c.Sh(t, "muster auto run; muster health history r01n01", "have found why: [check:licence] has no licence")
	c.Is(t, "muster nodes --state alarm", "r01n01")
	c.roundsUntil(t, queueIsEmpty, "the queue is empty")
	c.user(t, "muster job "+array, fmt.Sprint(tasks, " succeeded"))

	c.On("r01n01").Sh(t, "mv /etc/licence.gone /etc/licence; rm /etc/found; sh /etc/muster/health/probe now")
	c.roundsUntil(t, "muster nodes --fold --state idle", "r01n[01-02]")
	c.Sh(t, "rm $site/checks/all/licence; muster apply; muster push @all")
}

// startOnSecondNode starts a job for each set of options on r01n02, though a rerun may go anywhere. They run until release.
func startOnSecondNode(t *testing.T, c cluster, options ...string) (jobs []string) {
	t.Helper()
	c.Sh(t, "muster drain r01n01")
	c.user(t, ": >stall/r01n02")
	for _, option := range options {
		jobs = append(jobs, c.submit(t, option+" work.sh"))
		c.demo.Eventually(t, "ls "+c.dir+"/stalled", jobs[len(jobs)-1]+".")
	}
	c.Eventually(t, `qstat -u '*' | awk '$5 == "r" { n++ } END { print n, "run" }'`, fmt.Sprint(len(jobs), " run"))
	c.Sh(t, "muster resume r01n01; muster auto run")
	return jobs
}

func awaitUnheard(t *testing.T, c cluster, node string) {
	t.Helper()
	c.Eventually(t, "qselect -qs u", node)
}

func checkCutOffNodeKeepsItsJobs(t *testing.T, c cluster) {
	job := startOnSecondNode(t, c, "-r y")[0]
	c.machine(t, "r01n02", "ip link set m$id down")
	awaitUnheard(t, c, "r01n02")
	c.Is(t, "muster auto run; muster auto run", "")
	c.machine(t, "r01n02", "ip link set m$id up")
	c.Eventually(t, "muster auto run; muster nodes --state busy", "r01n02")
	c.Is(t, "muster auto run", "")
	c.user(t, "rm stall/*")
	c.roundsUntil(t, queueIsEmpty, "the queue is empty")
	c.mustHaveRun(t, job, "r01n02", "r01n02")
}

func checkLoss(t *testing.T, c cluster, rerunnable, other, cause string) {
	t.Helper()
	c.user(t, "muster job "+rerunnable, "An earlier run was lost when r01n02 "+cause)
	c.user(t, "muster job "+other, "node failure", "It was lost when r01n02 "+cause+". It is not rerunnable")
	c.mustHaveRun(t, other, "r01n02", "")
	c.Sh(t, "muster health history r01n02", fmt.Sprintf("it %s; requeued %s; ended %s", cause, rerunnable, other))
	for _, job := range []string{rerunnable, other} {
		c.demo.Eventually(t, "cat /var/mail/demo", fmt.Sprintf("Job %s (work.sh) was lost when r01n02 %s.", job, cause))
	}
}

// checkNodeThatIsOff also boots the node while the rerun goes on, which what its disk remembers must not disturb.
func checkNodeThatIsOff(t *testing.T, c cluster) {
	jobs := startOnSecondNode(t, c, "-r y", "-r n")
	c.On("r01n02").Sh(t, flushDisk)
	c.user(t, ": >stall/r01n01")
	c.machine(t, "r01n02", "machine off $id")
	c.roundsUntil(t, "ls stalled", jobs[0]+".r01n01")
	c.user(t, "rm stall/r01n02")
	c.PowerCycle(t, 2)
	c.user(t, "rm stall/*")
	c.roundsUntil(t, queueIsEmpty, "the queue is empty")
	c.mustHaveRun(t, jobs[0], "r01n02 r01n01", "r01n01")
	checkLoss(t, c, jobs[0], jobs[1], "was off")
}

// checkNodeThatRestarts makes no round while the node is down, as after a power cut that takes the head too.
func checkNodeThatRestarts(t *testing.T, c cluster) {
	jobs := startOnSecondNode(t, c, "-r y", "-r n")
	tmpDirs := fmt.Sprintf("/tmp/%s.1.all.q /tmp/%s.1.all.q", jobs[0], jobs[1])
	c.On("r01n02").Sh(t, flushDisk+`; [ "$(uname)" = Linux ] || fsync `+tmpDirs+" /tmp")
	c.Sh(t, "muster drain r01n02")
	c.machine(t, "r01n02", "machine off $id; sleep 2; machine on $id")
	c.user(t, "rm stall/*")
	c.Eventually(t, "ssh -n -o BatchMode=yes -o ConnectTimeout=10 r01n02 pgrep -x sge_execd >/dev/null && echo up", "up")
	c.roundsUntil(t, queueIsEmpty, "the queue is empty")
	c.Sh(t, "muster resume r01n02")
	c.mustHaveRun(t, jobs[0], "r01n02 r01n01", "r01n01")
	checkLoss(t, c, jobs[0], jobs[1], "restarted")
	c.On("r01n02").Is(t, fmt.Sprintf("ls /tmp | grep -E '^(job)?(%s|%s)[._]' || :", jobs[0], jobs[1]), "")
	c.Eventually(t, "muster nodes --fold --state idle", "r01n[01-02]")
}
