package power_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

func TestLongOutage(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	l.SetMachine(t, lab.NodeMAC(2), "firmware", "uefi") // which boots sooner
	demo, _ := l.JobDirectory(t, lab.DemoUser)
	job := demo.Sh(t, "qsub -terse -h -N waiting -cwd -j y -o out -b y echo it ran")
	t.Cleanup(func() { l.Sh(t, "[ ! -e "+l.HeadPlatform().StateDir+"/outage/outage.json ] || muster outage end") })

	l.Sh(t, "muster outage start", "r01n[01-02]: off")
	l.Sh(t, "muster console --log r01n01 | tail", "Syncing disks")
	l.Fails(t, "pgrep -x 'sge_qmaster|nagios'")

	l.Sh(t, "muster outage end", "r01n[01-02]: up")
	l.Is(t, "muster apply --check; muster nodes --state drained", "")
	demo.Sh(t, "qrls "+job)
	demo.Eventually(t, "cat out", "it ran")
}
