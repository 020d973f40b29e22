package edit_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

func TestUndoOnARunningCluster(t *testing.T) {
	l := labtest.New(t, 2, "[services]\nnfs = false\ngmetad = false\nnagios = false\n[power]\nconsoles = false")
	const last = "muster history --json | grep '\"number\"' | tail -n 1 | tr -dc 0-9"

	t.Run("a removed node comes back with its columns and its keys, and runs a job", func(t *testing.T) {
		const all = `cat /etc/muster/nodes.csv /var/lib/muster/known_hosts /var/lib/muster/secrets/bmc/r01n02 /var/lib/muster/dnsmasq/dhcp-hosts; qconf -sel`
		before := l.Sh(t, `muster node set r01n02 bmc=10.5.249.2 groups=gpu 'Serial No=A, "B"' >/dev/null 2>&1; echo own | muster power password r01n02 2>/dev/null; `+all)
		l.Sh(t, "SUDO_USER=ada muster node remove r01n02")
		l.Is(t, "qconf -sel; ls /var/lib/muster/secrets/bmc | grep -c r01n02 || :", "r01n01\n0")
		l.Sh(t, "muster history $("+last+")", "User:    ada, as root", "Command: muster node remove r01n02")
		l.Sh(t, "muster undo", "made by ada: removed r01n02")
		l.Is(t, all, before)
		l.Is(t, "muster run -c hostname r01n02; muster apply --check", "r01n02: r01n02")
		l.As(lab.DemoUser).Sh(t, "timeout 200 qsub -sync y -l h=r01n02 -b y true")
	})
	t.Run("an undo that would end a job needs force", func(t *testing.T) {
		l.As(lab.DemoUser).Sh(t, "qsub -l h=r01n02 -b y sleep 600")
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
		l.Sh(t, "muster user add linus --uid 7000; muster user remove linus; useradd -u 7000 other")
		l.Fails(t, "muster undo", "cannot be undone, and nothing was changed", "other")
		l.Sh(t, "userdel other; muster apply --check")
	})
	t.Run("apply records a hand edit that it refuses, and undo takes it back", func(t *testing.T) {
		l.Fails(t, "sed -i /^r01/d /etc/muster/nodes.csv; DOAS_USER=grace muster apply --json", `"refused": true`)
		l.Sh(t, "muster history | tail -n 1", "grace", "removed r01n01", "hand edit, found by muster apply --json")
		l.Sh(t, "muster undo; muster apply --check; muster run -c true r01n01")
	})
	t.Run("a user reads the history, and cannot undo", func(t *testing.T) {
		l.As(lab.DemoUser).Sh(t, "muster history 2", "r01n02")
		l.As(lab.DemoUser).Fails(t, "muster undo", "permission denied")
	})
}
