package upgrade_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// Boots are slow under emulation, so one upgrade serves to show power and the console too.
func TestFreeBSDPowerConsoleAndRollback(t *testing.T) {
	l := labtest.FreeBSD(t)
	if err := lab.CanWire(); err != nil {
		t.Skip(err)
	}
	if !l.ImageHas("etc/local/rc.d/sge_execd") {
		t.Skip("needs Grid Engine in the lab's image: run `make packages`")
	}
	node := l.Nodes[0]
	// The loader gets no further than /boot, so the rest of an image need not be built.
	const images = "/var/lib/muster/images/"
	l.Sh(t, "cd "+images+"; mkdir -p no-kernel/root; tar -C "+lab.Image+"/root -c --exclude boot/kernel boot etc/fstab | tar -C no-kernel/root -x")
	t.Cleanup(func() { l.Sh(t, "rm -r "+images+"no-kernel") })
	l.Sh(t, ": >/var/log/conserver/"+node+".log; muster power status "+node, node+": on")

	l.Fails(t, "muster upgrade no-kernel --keep 0 --timeout 60s --retries 0 "+node,
		"no-kernel: rolled back: 1 restored", "failed: reached loader", node+": reached execd")
	l.On(node).Is(t, "uname; cat /etc/muster-image", "FreeBSD\n"+lab.Image)
	l.Is(t, "muster nodes --state drained", "")
	// The orderly shutdown, the loader's complaint and the good boot all came over IPMI.
	l.Eventually(t, "muster console --log "+node, "login:")
	l.Sh(t, "muster console --log "+node, "Syncing disks", "the kernel did not load")
	l.Eventually(t, `(sleep 2; printf 'knock-knock\r'; sleep 3; printf '\005c.') | timeout 60 script -qec 'muster console `+node+`' /dev/null`, "Password:")
}
