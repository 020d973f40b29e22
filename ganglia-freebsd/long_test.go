package ganglia_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"muster/lab/labtest"
)

// agrees waits until the probe's metrics are within a share of the "METRIC VALUE" lines that a script prints, none of which may be 0.
func agrees(t *testing.T, host labtest.Shell, script string, share float64) {
	t.Helper()
	for deadline := time.Now().Add(labtest.WaitLimit); ; time.Sleep(time.Second) {
		system, dump, _ := strings.Cut(host.Sh(t, script+"\n"+readProbe), "<?xml")
		gmond, agreed := parseMetrics(dump), system != ""
		for name, value := range parseReadings(system) {
			if near := math.Abs(number(gmond[name])/number(value)-1) <= share; !near {
				t.Logf("%s: gmond has %s, the system %s", name, gmond[name], value)
				agreed = false
			}
		}
		if agreed {
			return
		} else if time.Now().After(deadline) {
			t.Fatal("gmond and the system's tools never agreed")
		}
	}
}

// sendThrough has a link send heavy traffic to nobody until the test ends, and compares gmond's rates with the card's alone.
func sendThrough(t *testing.T, host labtest.Shell, link, card string) {
	host.Sh(t, "ifconfig "+link+" inet 198.51.100.1/24 up; arp -s 198.51.100.2 02:00:00:00:00:02; daemon -f -p /tmp/ping.pid ping -q -i 0.05 -s 30000 198.51.100.2")
	t.Cleanup(func() { host.Sh(t, "kill $(cat /tmp/ping.pid)") })
	agrees(t, host, `counters() { echo $(date +%s.%N) $(netstat -ibnI `+card+` | awk '/<Link/ { print $(NF-1), $(NF-3) }'); }
{ counters; sleep 4; counters; } | xargs | awk '{ print "bytes_out", ($5 - $2) / ($4 - $1); print "pkts_out", ($6 - $3) / ($4 - $1) }'`, 0.25)
}

func TestLongMetricsOfZFSAndStackedLinks(t *testing.T) {
	head := labtest.FreeBSDHead(t).Shell
	startProbe(t, head, unicast)

	t.Run("a pool's free space counts once, and the ARC as cache", func(t *testing.T) {
		agrees(t, head, `zfs list -Hp -d 0 -o used,available | awk '{ all += $1 + $2; free += $2 } END { print "disk_total", all / 1e9; print "disk_free", free / 1e9 }'
sysctl -n vm.stats.vm.v_inactive_count hw.pagesize kstat.zfs.misc.arcstats.size | xargs | awk '{ print "mem_cached", ($1 * $2 + $3) / 1024 }'`, 0.03)
	})
	// A pair of virtual cards, of which the second takes the traffic and drops it.
	card := head.Sh(t, `card=$(ifconfig epair create); ifconfig $card up; ifconfig ${card%a}b up; echo $card`)
	t.Cleanup(func() { head.Sh(t, "ifconfig "+card+" destroy") })
	create := func(t *testing.T, words string) string {
		link := head.Sh(t, "ifconfig "+words+" up")
		t.Cleanup(func() { head.Sh(t, "ifconfig "+link+" destroy") })
		return link
	}
	t.Run("a bridge over a VLAN adds no traffic", func(t *testing.T) {
		sendThrough(t, head, create(t, "bridge create addm "+create(t, "vlan create vlan 7 vlandev "+card)), card)
	})
	t.Run("an aggregate's traffic counts once", func(t *testing.T) {
		if out, err := head.Try("kldload -n if_lagg"); err != nil {
			t.Skip("the sets' kernel has no lagg: " + out)
		}
		sendThrough(t, head, create(t, "lagg create laggproto failover laggport "+card), card)
	})
}
