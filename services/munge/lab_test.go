package munge_test

import (
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// nobodyAsDemo runs a command as nobody, in a user namespace where it seems to be demo.
const nobodyAsDemo = "cd /; setpriv --reuid nobody --regid nogroup --clear-groups unshare --map-user=5000 --map-group=5000 "

func checkHeadDeniesFalseClaims(t *testing.T, l *labtest.Lab) {
	demo := l.As(lab.DemoUser)
	demo.Fails(t, "unshare -Ur qconf -am demo", `"demo" must be manager`)
	demo.Fails(t, labtest.WithoutMunge("/var/lib/gridengine/default/common", "unshare -Ur qconf -am demo"), "MUNGE")
	l.Is(t, "qconf -sm", "root\nsgeadmin")
	l.CheckNoCredentialChangesNothing(t, "/var/lib/gridengine/default/common")

	job := demo.Sh(t, "qsub -terse -h -b y true")
	l.Fails(t, nobodyAsDemo+"qdel "+job, "nobody - you do not have the necessary privileges")
	demo.Sh(t, "qdel "+job, "has deleted job")
}

func TestMunge(t *testing.T) {
	t.Parallel()
	l := labtest.New(t, 1)
	demo, node := l.As(lab.DemoUser), l.On(l.Nodes[0])

	t.Run("false claims are denied", func(t *testing.T) { checkHeadDeniesFalseClaims(t, l) })

	t.Run("no user can read the key", func(t *testing.T) {
		key := l.Sh(t, "cat /etc/munge/munge.key")
		const search = "grep -rlsF -D skip -- "
		if copies := strings.Fields(l.Sh(t, search+key+" /etc /var/lib/muster /var/lib/muster.private")); len(copies) != 3 {
			t.Errorf("want the key in munged's file, the store and the nodes' settings: %q", copies)
		}
		demo.Is(t, search+key+" /etc /var/lib /var/log /var/spool || true", "")
		node.Is(t, search+key+" /etc", "/etc/local/munge/munge.key")
		node.Is(t, "su demo -c '"+search+key+" /etc /var/lib /var/log' || true", "")
	})

	t.Run("the head serves its time", func(t *testing.T) {
		node.Sh(t, "chronyd -Q -t 60 \"$(grep ^server /etc/ntp.conf) maxsamples 1\"", "System clock wrong by")
	})

	t.Run("a node without munged takes no jobs", func(t *testing.T) {
		node.Sh(t, "pkill -x munged")
		l.Eventually(t, "muster status", "[munge] munged is not running")
		l.Sh(t, "muster doctor", "munged is down on r01n01")
		node.Sh(t, "service munged start </dev/null")
		demo.Sh(t, "timeout 200 qsub -sync y -b y true")
	})

	t.Run("apply starts the head's munged", func(t *testing.T) {
		l.Sh(t, "systemctl stop munge")
		l.Fails(t, "muster doctor", "not running: munge")
		if out := l.Sh(t, "muster apply", "munge is not running"); strings.Contains(out, "gridengine-master") {
			t.Errorf("qmaster was restarted:\n%s", out)
		}
		l.Sh(t, "muster doctor", "qmaster checks who asks; 1 of 1 nodes")
	})

	t.Run("an image from before MUNGE is refused", func(t *testing.T) {
		l.Sh(t, "cd /var/lib/muster/images; mkdir -p old/root/etc/local/rc.d; echo sge_execd_qmaster >old/root/etc/local/rc.d/sge_execd")
		l.Fails(t, "muster image use old @all", "the image old has a Grid Engine without MUNGE")
		l.Fails(t, "grep -w old /etc/muster/nodes.csv")
	})

	t.Run("it is not switched on while a node runs such an image", func(t *testing.T) {
		l.Sh(t, "sed -i 's/^munge = true/munge = false/' /etc/muster/cluster.toml; muster apply; muster user push")
		l.Sh(t, "muster doctor", "any user can be root")
		node.Sh(t, "echo old >/etc/muster-image")
		l.Eventually(t, "qhost -F muster_image", "muster_image=old")
		l.Fails(t, "sed -i 's/^munge = false/munge = true/' /etc/muster/cluster.toml; muster apply", "still run an image without MUNGE: r01n01")
		demo.Sh(t, "timeout 200 qsub -sync y -b y true")
	})
}
