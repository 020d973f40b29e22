package rotate_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// Only FreeBSD's execd checks the credential of each task.
func TestFreeBSDRotation(t *testing.T) { checkRotationUnderAJob(t, clusterOf(labtest.FreeBSD(t))) }

func TestLongRotationOnAFreeBSDHead(t *testing.T) {
	checkRotationUnderAJob(t, clusterOf(labtest.FreeBSDHead(t)))
}

func checkRotationUnderAJob(t *testing.T, c cluster) {
	if !c.ImageHas("etc/local/rc.d/munged") {
		t.Skip("the lab's image has no MUNGE; run `make packages` first")
	}
	c.saveOld(t)
	finish := c.startTasks(t, "4")
	c.Sh(t, "muster secrets rotate", "rotated the head's ssh key", "rotated the nodes' host keys", "rotated the MUNGE key")
	finish(t)
	c.checkOnlyNewKeysWork(t, c.Nodes...)
	c.checkNothingIsLeft(t)
	c.endTasks(t)
}

// endTasks spares the minute that an execd takes to notice the end of a job that it adopted.
func (c cluster) endTasks(t *testing.T) {
	t.Helper()
	c.Sh(t, "muster run @all -c 'for i in $(seq 100); do pgrep -qf ^sge_shepherd || break; sleep 0.2; done; sh /etc/muster/execd restart'")
	c.Eventually(t, "qstat -u "+lab.DemoUser+" | wc -l | grep -x ' *0'", "0")
}
