package labtest

import (
	"context"
	"testing"
)

// systemDisk names the files of a FreeBSD head's installation, with the keys for its sshd.
const systemDisk = " system-disk key key.pub known_hosts "

// ReplaceHeadDisk cuts the FreeBSD head's power, and boots a new installation, as ReinstallFreeBSDHead makes it.
// The function that it gives boots the old disk again. Without a call to that, the old disk goes when the test ends.
func (l *Lab) ReplaceHeadDisk(t *testing.T, withImage bool) (putBack func()) {
	t.Helper()
	const headIsOff = "machine off head; cd /run/lab/machines/head; "
	// Cleanups call putBack, when the test's context has ended.
	ctx := context.WithoutCancel(t.Context())
	boot := func() {
		if err := l.Switch(ctx, "on", "head"); err != nil {
			t.Fatal(err)
		}
	}
	putBack = func() {
		l.Outer().Sh(t, headIsOff+"mv old/* .")
		boot()
	}
	l.Sh(t, "zpool sync")
	l.Outer().Sh(t, headIsOff+"mkdir old; mv"+systemDisk+"old")
	t.Cleanup(func() { l.Outer().Sh(t, "rm -r /run/lab/machines/head/old") })
	booted := false
	defer func() {
		if !booted {
			putBack()
		}
	}()
	if err := l.ReinstallFreeBSDHead(ctx, withImage); err != nil {
		t.Fatal(err)
	}
	boot()
	booted = true
	return putBack
}
