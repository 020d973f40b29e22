package ganglia_test

import (
	_ "embed"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"muster/lab/labtest"
)

//go:embed testdata/readings.sh
var readings string

// The two sides sample at different moments, so each figure may be off by a part of itself plus a constant.
var tolerances = map[string]struct{ part, constant float64 }{
	"cpu_num": {}, "boottime": {0, 2}, "mtu": {}, "mem_total": {1e-6, 1}, "swap_total": {1e-6, 1},
	"cpu_user": {0, 10}, "cpu_nice": {0, 10}, "cpu_system": {0, 10}, "cpu_idle": {0, 5}, "cpu_aidle": {0, 3},
	"load_one": {0, 0.5}, "load_five": {0, 0.2}, "proc_total": {0, 10},
	"mem_free": {0, 16384}, "mem_cached": {0.05, 1024}, "mem_buffers": {0.05, 512}, "swap_free": {0, 1024},
	"disk_total": {0, 0.001}, "disk_free": {0, 0.002}, "part_max_used": {0, 0.5},
	"bytes_in": {0.25, 0}, "bytes_out": {0.25, 0}, "pkts_in": {0.25, 0}, "pkts_out": {0.25, 0},
}

// What the load guarantees, so that two zeros cannot pass for agreement.
var floors = map[string]float64{
	"cpu_user": 10, "proc_run": 1, "cpu_speed": 100, "bytes_in": 10_000, "bytes_out": 100_000,
	"mem_buffers": 1, "mem_cached": 1, "swap_total": 1, "disk_total": 0.02, "part_max_used": 0.1,
}

// The load is a busy loop for each core, 20 MB on the disk, and traffic to the head that is heavier out than in.
const startLoad = `
dd if=/dev/zero of=/tmp/load.data bs=1m count=20 status=none
head=$(echo "$SSH_CLIENT" | cut -d' ' -f1)
daemon -f -p /tmp/load.pid timeout 300 sh -c "
	for core in \$(jot $(sysctl -n hw.ncpu)); do while :; do :; done & done
	ping -q -i 0.05 -s 1000 $head &
	ping -q -i 0.05 -s 8000 $head &
	wait"`

func TestFreeBSDMetricsAgreeWithTheSystemsTools(t *testing.T) {
	lab := labtest.FreeBSD(t)
	node := lab.On(lab.Nodes[0])
	startProbe(t, node, unicast)
	node.Sh(t, startLoad)
	t.Cleanup(func() { node.Sh(t, `kill "$(cat /tmp/load.pid)"; rm /tmp/load.data`) })

	for deadline := time.Now().Add(labtest.WaitLimit); ; {
		system, dump, _ := strings.Cut(node.Sh(t, readings+readProbe), "<?xml")
		faults := compare(parseReadings(system), parseMetrics(dump))
		if len(faults) == 0 {
			return
		}
		t.Log(strings.Join(faults, "\n"))
		if time.Now().After(deadline) {
			t.Fatal("gmond and the system's tools never agreed")
		}
	}
}

func parseReadings(lines string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(lines) {
		name, value, _ := strings.Cut(line, " ")
		values[name] = value
	}
	return values
}

// number gives NaN, which fails every comparison, for a missing figure.
func number(text string) float64 {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

func compare(system, gmond map[string]string) (faults []string) {
	for name, allowed := range tolerances {
		got, want := number(gmond[name]), number(system[name])
		if agrees := math.Abs(got-want) <= want*allowed.part+allowed.constant; !agrees {
			faults = append(faults, fmt.Sprintf("%s: gmond has %g, the system %g", name, got, want))
		}
	}
	for name, floor := range floors {
		if got := number(gmond[name]); math.IsNaN(got) || got < floor {
			faults = append(faults, fmt.Sprintf("%s: gmond has %g, want at least %g", name, got, floor))
		}
	}
	return faults
}

func TestFreeBSDImageNameCannotBreakTheCollectorsXML(t *testing.T) {
	lab := labtest.FreeBSD(t)
	node := lab.On(lab.Nodes[0])
	node.Sh(t, `cp /etc/muster-image /tmp/image-name; printf 'a"<b>&c\r\n' >/etc/muster-image`)
	t.Cleanup(func() { node.Sh(t, "cat /tmp/image-name >/etc/muster-image; rm /tmp/image-name") })
	startProbe(t, node, unicast)
	node.Eventually(t, readProbe, `NAME="muster_image" VAL="a__b__c"`)
}
