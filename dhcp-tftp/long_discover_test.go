package dhcptftp_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
	"muster/racks"
)

func TestLongDiscover(t *testing.T) {
	l := labtest.FreeBSDHead(t).EitherHead(t)
	l.KeepSite(t)
	// The log remembers earlier runs, so each has a prefix of its own.
	first, err := racks.ParseMAC("02d1" + l.Sh(t, "printf %06x $(($(date +%s) % 16777216))") + "00")
	if err != nil {
		t.Fatal(err)
	}
	discover := "muster discover --prefix " + first.String()[:14]
	// A machine with an odd MAC has UEFI, and the others a BIOS.
	powerOn := func(last byte) racks.MAC {
		mac := first
		mac[5] = last
		id := lab.MachineID(mac)
		t.Cleanup(func() { l.Outer().Sh(t, "machine off "+id+"; rm -r /run/lab/machines/"+id) })
		if err := l.Plug(t.Context(), mac); err != nil {
			t.Fatal(err)
		}
		return mac
	}
	powerOff := func(mac racks.MAC) { l.Outer().Sh(t, "machine off "+lab.MachineID(mac)) }
	l.Fails(t, discover+" --add", "no unknown machine")

	pooled := powerOn(4)
	l.Eventually(t, "sleep 1; "+discover+" --long", "10.5.255.")
	powerOff(pooled)

	l.Sh(t, "edit /^pool/d $site/cluster.toml; muster apply")
	l.Sh(t, discover+" --watch --add --rack 3 --unit 5 --count 1 --timeout 10m >$scratch/names 2>$scratch/notes </dev/null & echo $! >$scratch/pid")
	t.Cleanup(func() { l.Sh(t, "kill $(cat $scratch/pid) 2>/dev/null || true") })
	l.Eventually(t, "cat $scratch/notes", "watching")
	watched := powerOn(3)
	l.Eventually(t, "sleep 1; cat $scratch/names", "r03n01")
	l.Eventually(t, "sleep 1; grep DHCPACK /var/log/muster-dnsmasq.log", "10.5.3.1 "+watched.String())
	powerOff(watched)

	l.Is(t, discover, pooled.String())
	l.Sh(t, discover+" --add --rack 4")
	l.Is(t, "muster nodes --csv @rack3,@rack4 | cut -d, -f1,2,5 | xargs", "name,mac,unit r03n01,"+watched.String()+",5 r04n01,"+pooled.String()+",")
}
