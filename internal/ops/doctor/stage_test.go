package doctor_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// The stalls of FreeBSD's own loader and kernel are in TestFreeBSDBootsRealServers.
func TestDoctorNamesTheStageOfEachStall(t *testing.T) {
	l := labtest.New(t, 1, "[services]", "nagios = false")
	id := lab.MachineID(lab.NodeMAC(1))
	l.Sh(t, `mkdir -p /var/lib/muster/images/tiny/root/boot/kernel; cd /var/lib/muster/images/tiny/root/boot
		echo x | tee pxeboot loader.efi kernel/kernel; muster image use tiny @all`)
	boot := func(hang string) { l.Outer().Sh(t, "machine off "+id+"; machine hang "+id+" "+hang+"; machine on "+id) }
	stalls := func(want ...string) {
		t.Helper()
		l.Eventually(t, "! muster doctor r01n01", want[0])
		l.Fails(t, "muster doctor r01n01", want...)
	}

	boot("never")
	l.Eventually(t, "muster doctor r01n01", "fetched pxeboot")
	l.Sh(t, "muster doctor --json r01n01", `"check": "r01n01"`, `"state": "ok"`, `"stage": "execd"`, `"time": "2`)

	boot("ssh")
	stalls("reached ssh", "its execd never reached qmaster", "kickexecds")

	boot("loader")
	stalls("reached kernel", "its kernel answers, but sshd does not")
	l.As("demo").Fails(t, "muster doctor r01n01", "reached kernel at least", "run this as root")

	l.Sh(t, "chmod 600 /var/lib/muster/images/tiny/root/boot/pxeboot")
	boot("loader")
	stalls("cannot access", "reached dhcp", "Permission denied", "it has started 5 times")

	boot("power")
	if err := l.Wire(t.Context(), false); err != nil {
		t.Fatal(err)
	}
	l.Sh(t, "muster node set --force r01n01 mac=02:00:00:00:00:77")
	stalls("reached power", "no request from it", "muster discover")

	l.Outer().Sh(t, "machine off "+id)
	stalls("reached nothing", "its power is off")

	l.Sh(t, "muster power off --force r01n01; muster doctor r01n01", "warning", "reached nothing", "off on purpose")
}
