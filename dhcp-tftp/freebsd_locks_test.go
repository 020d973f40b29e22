package dhcptftp_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

func TestFreeBSDLocksHoldBetweenNodes(t *testing.T) {
	l := labtest.FreeBSD(t)
	first, second := l.On(l.Nodes[0]), l.On(l.Nodes[1])
	const file = "/home/locks/file"
	l.Sh(t, "install -d -m 1777 /home/locks; install -m 666 /dev/null "+file)
	t.Cleanup(func() { l.Sh(t, "rm -r /home/locks") })

	release := first.HoldLock(t, file)
	second.IsLocked(t, file)
	release()
	second.GetsLock(t, file)
	l.Sh(t, ": >"+file)

	second.HoldLock(t, file)
	l.As(lab.DemoUser).Fails(t, "qrsh -now no -l h="+l.Nodes[0]+" lockf -k -t 0 "+file+" true </dev/null", "already locked")

	// A change to the exports restarts the server.
	for range 2 {
		l.Sh(t, "systemctl restart nfs-ganesha")
		first.IsLocked(t, file)
	}

	l.PowerCycle(t, 2)
	first.GetsLock(t, file)
}
