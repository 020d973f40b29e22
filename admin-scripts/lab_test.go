package adminscripts_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestKickexecdsRevivesOnlyTheLostExecd(t *testing.T) {
	lab := labtest.New(t, 2)
	lost, sound := lab.Nodes[0], lab.Nodes[1]
	const execd = "pgrep -x sge_execd"
	before := lab.On(sound).Sh(t, execd)
	lab.Is(t, "kickexecds", "")
	lab.As("demo").Sh(t, "qsub -b y -l hostname="+lost+" sleep 987")
	const job = "pgrep -xf 'sleep 987'"
	jobProcess := lab.On(lost).Eventually(t, job, "")

	// An execd that is told to leave is marked lost at once; a killed one only after max_unheard.
	lab.Sh(t, "qconf -ke "+lost)
	lab.Eventually(t, "muster nodes --state execd-down", lost)
	lab.Is(t, "kickexecds", lost+": execd restarted")
	lab.Eventually(t, `echo "[$(muster nodes --state execd-down)]"`, "[]")
	lab.On(sound).Is(t, execd, before)
	lab.On(lost).Is(t, job, jobProcess)

	lab.Sh(t, "qconf -km")
	lab.Eventually(t, "! qstat", "")
	lab.Fails(t, "kickexecds", "qmaster")
	lab.On(sound).Is(t, execd, before)
}
