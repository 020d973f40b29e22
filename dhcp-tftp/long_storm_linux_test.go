package dhcptftp_test

import (
	"net/netip"
	"strings"
	"testing"

	"muster/lab/labtest"
)

// A node's real boot is replayed to the FreeBSD head. The emulator bears only a few clients.
func TestLongReplayedBoots(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	l.KeepSite(t)
	l.Is(t, "sysctl -n net.inet.udp.recvspace kern.ipc.soacceptqueue", "1048576\n4096")
	l.AddToTable(t, "services", "nagios = false")
	importStorm(t, l, 20)
	wire := plugIn(t, l)
	boot, err := wire.Record(netip.MustParseAddr("10.5.1.1"), func() error {
		l.PowerCycle(t, 1)
		return nil
	})
	if err == nil {
		err = replay(t, l, wire, boot, loaderOf(t, l, "lab"), "@storm")
	}
	if err != nil {
		t.Error(err)
	}
}

func TestLongBootStorm(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	l.KeepSite(t)
	// So many dead nodes would keep these two busy.
	l.AddToTable(t, "services", "nagios = false", "scheduler = false")
	const clients = 200
	importStorm(t, l, clients)
	wire := plugIn(t, l)
	t.Cleanup(func() { l.Outer().Sh(t, "nft delete table bridge loss") })
	l.Outer().Sh(t, `nft 'add table bridge loss
		add chain bridge loss in { type filter hook input priority 0; }; add rule bridge loss in udp sport != 623 udp dport != 623 numgen random mod 200 < 1 counter drop
		add chain bridge loss out { type filter hook output priority 0; }; add rule bridge loss out udp sport != 623 udp dport != 623 numgen random mod 200 < 1 counter drop'`)
	whileAddingNodes(t, l, 2, func() { fetchLoaders(t, l, wire, "lab", clients) })
	if rules := l.Outer().Sh(t, "nft list table bridge loss", "counter packets"); strings.Contains(rules, "packets 0 ") {
		t.Error("no packet was lost")
	}
}
