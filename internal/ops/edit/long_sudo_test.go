package edit_test

import (
	"path/filepath"
	"strings"
	"testing"

	"muster/internal/command"
	"muster/lab"
	"muster/lab/labtest"
)

// checkNamed has the lab's user, who has no other right, edit the site through a prefix such as "sudo".
func checkNamed(t *testing.T, l *labtest.Lab, prefix string) {
	t.Helper()
	mark := "comment=" + strings.ReplaceAll(prefix, " ", "_")
	l.As(lab.DemoUser).Sh(t, prefix+` "$(command -v muster)" node set --no-apply r01n01 `+mark+"; muster history $("+last+")", "User:    "+lab.DemoUser+", as root", mark)
}

func TestLongSudoAndDoasOnDebian(t *testing.T) {
	labtest.Long(t)
	l := labtest.New(t, 0, "[services]\nnfs = false\nscheduler = false\nganglia = false\nnagios = false")
	// They are unpacked in the lab's own /usr and /etc, since installing sudo would change who may be root on this machine.
	if _, err := command.Run(t.Context(), "sh", "-ec", `cd "$0"; apt-get download sudo opendoas; for file in *.deb; do dpkg-deb -x $file unpacked; done`, l.Dir); err != nil {
		t.Fatal(err)
	}
	l.Sh(t, `muster node add --no-apply 020000000001; cp -a /run/lab/unpacked/usr /run/lab/unpacked/etc /; rm -rf /etc/sudoers.d
		printf '%s ALL = (ALL) NOPASSWD: ALL\n' root demo >/etc/sudoers; chmod 440 /etc/sudoers
		printf 'permit nopass %s\n' root demo >/etc/doas.conf`)
	for _, prefix := range []string{"sudo", "sudo -i", "doas"} {
		checkNamed(t, l, prefix)
	}
}

func TestLongDoasOnFreeBSD(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	built := t.TempDir()
	_, err := command.RunWith(t.Context(), []string{"PACKAGES=" + built}, "sh", "-ec", `bsdtar -xf "$(sh ../../../packages/build.sh opendoas)" -C "$PACKAGES"`)
	if err != nil {
		t.Fatal(err)
	}
	l.KeepSite(t)
	t.Cleanup(func() { l.Sh(t, "rm -f /usr/local/bin/doas /usr/local/etc/doas.conf") })
	l.Put(t, filepath.Join(built, "usr/local/bin/doas"), "/usr/local/bin/doas")
	l.Sh(t, "chmod 4755 /usr/local/bin/doas; printf 'permit nopass %s\\n' root demo >/usr/local/etc/doas.conf")
	checkNamed(t, l, "doas")
	// The second doas says that root called it, and the login still knows better.
	checkNamed(t, l, "doas doas")
	// Here the login is root's, so only doas knows.
	l.Sh(t, "su demo -c 'doas muster node set --no-apply r01n01 comment=su'; muster history $("+last+")", "User:    demo, as root", "comment=su")
}
