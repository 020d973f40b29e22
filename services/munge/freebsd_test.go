package munge_test

import (
	"fmt"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab"
	"muster/lab/labtest"
)

func TestFreeBSDMunge(t *testing.T) {
	l := labtest.FreeBSD(t)
	if !l.ImageHas("etc/local/rc.d/munged") {
		t.Skip("the lab's image has no MUNGE; run `make packages` first")
	}
	demo, node := l.As(lab.DemoUser), l.On(l.Nodes[0])

	t.Run("the head denies false claims", func(t *testing.T) { checkHeadDeniesFalseClaims(t, l) })

	t.Run("execd is accepted though sgeadmin has another uid on the head", func(t *testing.T) {
		if l.Sh(t, "id -u sgeadmin") == node.Sh(t, "id -u sgeadmin") {
			t.Skip("sgeadmin has the same uid on this machine as on the nodes")
		}
		node.Sh(t, "ps -o user= -o ruser= -p $(pgrep -ox sge_execd) | xargs", "sgeadmin root")
		l.Is(t, "qselect -qs u | grep -c "+l.Nodes[0]+" || true", "0")
	})

	t.Run("a job proves its user, and can do nothing else", func(t *testing.T) {
		script := "munge -n | unmunge; cat /usr/local/etc/munge/munge.key\n" + labtest.WithoutMunge("/var/db/sge/default/common", "qconf -sm") + "; true"
		demo.Sh(t, "rm -f munge.out; echo "+shellescape.Quote(script)+" | timeout 240 qsub -sync y -j y -o munge.out; cat munge.out",
			"demo (5000)", "munge.key: Permission denied", "MUNGE")
	})

	t.Run("nobody else starts a task in a parallel job", func(t *testing.T) {
		task := taskCommand(startParallelJob(t, demo), l.Nodes[0], "id -un")
		l.Fails(t, nobodyAsDemo+task, "didn't accept task")
		node.Sh(t, "cat /var/spool/gridengine/execd/*/messages", "no MUNGE credential of demo")
		node.Sh(t, "su demo -c '"+task+"'", "demo")
	})

	// A refusal comes at once from the node itself and later from another, and qrsh takes a different path for each.
	t.Run("a task waits for an execd that is down, here or on another node", func(t *testing.T) {
		// The new execd looks for shepherds in a list from ps. This has the list be older than the task's shepherd.
		const slowPS = `cd /tmp; cp /bin/ps ps.real; printf '#!/bin/sh\n/tmp/ps.real "$@"; sleep 2\n' >ps.slow; chmod +x ps.slow; mount -t nullfs /tmp/ps.slow /bin/ps`
		job := startParallelJob(t, demo)
		for _, name := range l.Nodes {
			target := l.On(name)
			target.Sh(t, slowPS)
			t.Cleanup(func() {
				target.Sh(t, "umount -f /bin/ps; rm -f /tmp/task.out /tmp/ps.*; pgrep -x sge_execd || sh /etc/muster/execd restart")
			})
			target.Sh(t, "pkill -x sge_execd; while pgrep -x sge_execd; do sleep 0.2; done")
			node.Sh(t, ": >/tmp/task.out; su demo -c '"+taskCommand(job, name, `"sleep 3; hostname -s"`)+"; echo status $?' >/tmp/task.out 2>&1 &")
			node.Eventually(t, "cat /tmp/task.out", "Connection refused")
			target.Sh(t, "sh /etc/muster/execd restart")
			node.Eventually(t, "cat /tmp/task.out", "status")
			node.Is(t, "grep -v '^error: commlib error' /tmp/task.out", name+"\nstatus 0")
		}
	})

	// Such is a shepherd between fork and exec.
	t.Run("stopping execd spares a younger process of its name", func(t *testing.T) {
		t.Cleanup(func() { node.Sh(t, "rm -f /tmp/sge_execd; pgrep -x sge_execd || sh /etc/muster/execd restart") })
		for _, stop := range []string{"sh /etc/muster/execd restart", "service sge_execd stop"} {
			node.Is(t, "cp /bin/sleep /tmp/sge_execd; env PATH=/tmp sge_execd 6 & until pgrep -qf '^sge_execd 6'; do :; done; "+stop+" >/dev/null; wait $!; echo $?", "0")
		}
	})

	t.Run("stopping execd spares an older job of its name", func(t *testing.T) {
		job := demo.Sh(t, "echo 'cp /bin/sleep $TMPDIR/sge_execd; env PATH=$TMPDIR sge_execd 600' | qsub -terse -j y -o /dev/null -l h="+l.Nodes[0])
		t.Cleanup(func() {
			// An execd notices at once a job that ended before it started, and others only after a minute.
			node.Sh(t, "pkill -U demo -x sge_execd || true; while pgrep -f '^sge_shepherd-"+job+"'; do sleep 0.2; done; sh /etc/muster/execd restart")
			l.Eventually(t, "qstat -u demo | wc -l | grep -x 0", "0")
		})
		const count = "for user in demo root; do pgrep -U $user -x sge_execd | wc -l; done | xargs"
		node.Eventually(t, count, "1 1")
		node.Is(t, "sh /etc/muster/execd restart; sh /etc/muster/execd restart; sleep 2; "+count, "1 1")
		node.Is(t, "service sge_execd stop >/dev/null; "+count, "1 0")
	})

	t.Run("a job that keeps starting tasks outlives a switch off and on", func(t *testing.T) {
		job := demo.Sh(t, `rm -f stop tasks.out; echo 'until [ -e stop ]; do
	for host in $(cut -d " " -f 1 $PE_HOSTFILE); do qrsh -inherit -nostdin $host true || exit; done; echo task
done; echo finished' | qsub -terse -j y -o tasks.out -pe mpi 4`)
		t.Cleanup(func() { _, _ = demo.Try("qdel " + job) })
		demo.Eventually(t, "cat tasks.out", "task")
		for _, setting := range []string{"false", "true"} {
			l.Sh(t, "sed -i 's/^munge = .*/munge = "+setting+"/' /etc/muster/cluster.toml; muster apply; muster user push", "restart gridengine-master")
		}
		rounds := demo.Sh(t, "grep -cx task tasks.out")
		demo.Eventually(t, "[ $(grep -cx task tasks.out) -gt $(("+rounds+" + 2)) ] && echo more; cat tasks.out", "more")
		demo.Sh(t, "touch stop")
		l.Eventually(t, "qstat -u demo | wc -l | grep -x 0", "0")
		demo.Is(t, "grep -v '^error: commlib error' tasks.out | uniq", "task\nfinished")
		for _, name := range l.Nodes {
			// So execd complains of a finished task that it takes for running.
			l.On(name).Is(t, `grep "can't stat .active_jobs/`+job+`\.1/" /var/spool/gridengine/execd/*/messages || [ $? = 1 ]`, "")
		}
	})

	t.Run("nodes take the head's time", func(t *testing.T) {
		l.Sh(t, "muster doctor || true", "2 of 2 nodes answered, all with munged and the head's time")
		node.Eventually(t, "ntpq -np", "*"+lab.HeadAddress)
	})

	t.Run("a node whose clock is an hour off is set right", func(t *testing.T) {
		node.Sh(t, "service ntpd stop; date $(date -v-1H +%Y%m%d%H%M.%S)")
		l.Sh(t, "muster doctor || true", "clocks over a minute from the head's: "+l.Nodes[0])
		l.Sh(t, "muster user push "+l.Nodes[0]+"; muster doctor || true", "all with munged and the head's time")
	})
}

// startParallelJob gives the id of a running job that holds every slot until the test ends.
func startParallelJob(t *testing.T, user labtest.Shell) string {
	t.Helper()
	job := user.Sh(t, "rm -f pe.out; echo 'echo up; sleep 600' | qsub -terse -j y -o pe.out -pe mpi 4")
	t.Cleanup(func() { _, _ = user.Try("qdel " + job) })
	user.Eventually(t, "cat pe.out", "up")
	return job
}

// taskCommand starts a task in a parallel job from outside it.
func taskCommand(job, node, command string) string {
	return fmt.Sprintf("env JOB_ID=%s SGE_TASK_ID=undefined SGE_RSH_COMMAND=builtin timeout 120 qrsh -inherit -nostdin %s %s", job, node, command)
}
