package adminscripts_test

import (
	"testing"

	"muster/lab/labtest"
)

const execd = "pgrep -x sge_execd"

func TestKickexecdsRevivesOnlyTheLostExecd(t *testing.T) {
	lab := labtest.New(t, 2)
	sound := lab.On(lab.Nodes[1])
	before := sound.Sh(t, execd)
	checkKickexecds(t, lab, "flock")

	lab.Sh(t, "qconf -km")
	lab.Eventually(t, "! qstat", "")
	lab.Fails(t, "kickexecds", "qmaster")
	sound.Is(t, execd, before)
}

// checkKickexecds leaves a job of demo's. locker is the head's command that runs another with a file locked.
func checkKickexecds(t *testing.T, lab *labtest.Lab, locker string) {
	lost, sound := lab.Nodes[0], lab.Nodes[1]
	before := lab.On(sound).Sh(t, execd)
	lab.Is(t, "kickexecds", "")
	lab.As("demo").Sh(t, "qsub -j y -o /dev/null -b y -l hostname="+lost+" sleep 987")
	const job = "pgrep -xf 'sleep 987'"
	jobProcess := lab.On(lost).Eventually(t, job, "")

	// An execd that is told to leave is marked lost at once; a killed one only after max_unheard.
	lab.Sh(t, "qconf -ke "+lost)
	lab.Eventually(t, "muster nodes --state execd-down", lost)
	lab.Is(t, locker+" /var/run/kickexecds.lock kickexecds; muster nodes --state execd-down", lost)
	lab.Is(t, "kickexecds", lost+": execd restarted")
	lab.Eventually(t, `echo "[$(muster nodes --state execd-down)]"`, "[]")
	lab.On(sound).Is(t, execd, before)
	lab.On(lost).Is(t, job, jobProcess)
}
