package edit_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

func TestUndoOnARunningCluster(t *testing.T) {
	checkUndo(t, labtest.New(t, 2, "[services]\nnfs = false\ngmetad = false\nnagios = false\n[power]\nconsoles = false").EitherHead(t))
}

// last prints the number of the last change.
const last = "muster history --json | grep '\"number\"' | tail -n 1 | tr -dc 0-9"

// checkUndo runs on either head. It leaves r01n02 removed, with a BMC password of its own.
func checkUndo(t *testing.T, l *labtest.Lab) {
	addOther, removeOther := "useradd -u 7000 other", "userdel other"
	if l.IsFreeBSD() {
		addOther, removeOther = "pw useradd other -u 7000", "pw userdel other"
	}
	first := l.Sh(t, "muster node set r01n01 comment=first >/dev/null 2>&1; "+last)

	t.Run("a removed node comes back with its columns and its keys, and runs a job", func(t *testing.T) {
		const all = `cat $site/nodes.csv $state/known_hosts $state/secrets/bmc/r01n02 $state/dnsmasq/dhcp-hosts; qconf -sel`
		before := l.Sh(t, `muster node set r01n02 bmc=10.5.249.2 groups=gpu 'Serial No=A, "B"' >/dev/null 2>&1; echo own | muster power password r01n02 2>/dev/null; `+all)
		l.Sh(t, "SUDO_USER=ada muster node remove r01n02")
		l.Is(t, "qconf -sel; ls $state/secrets/bmc | grep -c r01n02 || :", "r01n01\n0")
		l.Sh(t, "muster history $("+last+")", "User:    ada, as root", "Command: muster node remove r01n02")
		l.Sh(t, "muster undo", "made by ada: removed r01n02")
		l.Is(t, all, before)
		l.Is(t, "muster run -c hostname r01n02; muster apply --check", "r01n02: r01n02")
		l.As(lab.DemoUser).Sh(t, "timeout 200 qsub -sync y -o /dev/null -j y -l h=r01n02 -b y true")
	})
	t.Run("an undo that would end a job needs force", func(t *testing.T) {
		l.As(lab.DemoUser).Sh(t, "qsub -o /dev/null -j y -l h=r01n02 -b y sleep 600")
		l.Eventually(t, "qstat -u '*' -s r", "r01n02")
		number := l.Sh(t, last)
		l.Fails(t, "muster undo "+number, "refused, and nothing was changed", "remove r01n02, and end job")
		l.Is(t, last+"; echo; muster nodes --fold", number+"\nr01n[01-02]")
		l.Sh(t, "muster undo --force "+number)
		l.Eventually(t, "muster apply --force >/dev/null 2>&1; qconf -sel | wc -l", "1")
	})
	t.Run("a user comes back on the running nodes, and goes again", func(t *testing.T) {
		l.Sh(t, "muster user add grace; muster user remove grace")
		l.On("r01n01").Fails(t, "id grace")
		l.Sh(t, "muster undo")
		l.On("r01n01").Sh(t, "id grace")
		l.Sh(t, "muster undo; ! id grace")
		l.On("r01n01").Fails(t, "id grace")
	})
	t.Run("a uid that someone else has now is refused", func(t *testing.T) {
		l.Sh(t, "muster user add linus --uid 7000; muster user remove linus; "+addOther)
		l.Fails(t, "muster undo", "cannot be undone, and nothing was changed", "other")
		l.Sh(t, removeOther+"; muster apply --check")
	})
	t.Run("an undo that conflicts with a later change is refused", func(t *testing.T) {
		before := l.Sh(t, "muster node set r01n01 comment=second >/dev/null 2>&1; cat $site/nodes.csv")
		l.Fails(t, "muster undo "+first, "conflicts with the site as it is now, and nothing was changed", "its comment changed again")
		l.Is(t, "cat $site/nodes.csv", before)
		l.Sh(t, "muster undo; muster undo "+first+"; ! grep -e first -e second $site/nodes.csv")
	})
	t.Run("apply records a hand edit that it refuses, and undo takes it back", func(t *testing.T) {
		l.Fails(t, "edit /^r01/d $site/nodes.csv; DOAS_USER=grace muster apply --json", `"refused": true`)
		l.Sh(t, "muster history | tail -n 1", "grace", "removed r01n01", "hand edit, found by muster apply --json")
		l.Sh(t, "muster undo; muster apply --check; muster run -c true r01n01")
	})
	t.Run("a user reads the history, and cannot undo", func(t *testing.T) {
		l.As(lab.DemoUser).Sh(t, "muster history "+first, "r01n01")
		l.As(lab.DemoUser).Fails(t, "muster undo", "permission denied")
	})
}
