package edit_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestLongUndo(t *testing.T) {
	l := labtest.FreeBSDHead(t).EitherHead(t)
	t.Cleanup(func() { l.Eventually(t, "muster nodes --fold --state reachable --state idle", "r01n[01-02]") })
	l.Sh(t, "cp -a $private/secrets/bmc $scratch")
	t.Cleanup(func() { l.Sh(t, "rm -r $private/secrets/bmc; cp -a $scratch/bmc $private/secrets; muster apply") })
	l.KeepUsers(t, "grace", "linus")
	checkUndo(t, l)
}
