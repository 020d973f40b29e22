package inspect_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"muster/internal/ops/inspect"
	"muster/lab"
	"muster/lab/labtest"
)

func TestInspectInTheLab(t *testing.T) {
	l := labtest.Start(t, lab.Options{Nodes: 2, Wired: true, Settings: "[services]\nnagios = false"})
	l.Sh(t, "muster inspect @all", "r01n[01-02]")

	cores := l.Sh(t, "lscpu -p=socket,core | grep -v '^#' | sort -u | wc -l")
	l.Sh(t, "muster node set --no-apply r01n01 cores=; muster node set r01n02 cores=999; muster inspect --fill-cores @all",
		"set cores="+cores+" for r01n01", "r01n02: warning: cores is 999")
	l.Is(t, "awk -F , '/^r01n/ { print $6 }' /etc/muster/nodes.csv | xargs", cores+" 999")
	l.Sh(t, "muster history | tail -n 1", "muster inspect --fill-cores")

	l.On("r01n02").Sh(t, "echo 'MemTotal: 1048576 kB' >/tmp/meminfo; mount --bind /tmp/meminfo /proc/meminfo")
	l.Fails(t, "muster inspect r01n02", "r01n02 differs in memory: 1.0 GiB, against", "on r01n01")
	l.Sh(t, "muster inspect r01n01; muster inspect --by Unit @all", "r01n[01-02]: not compared: no other node with the same unit")

	l.Sh(t, "muster power off r01n02; muster inspect @all", "r01n02: not read: off on purpose")
	l.Fails(t, "muster node add --no-apply 02:00:00:00:00:77 --rack 2; muster inspect r02n01", "r02n01: not read: ")
}

func TestFreeBSDInspect(t *testing.T) {
	l := labtest.FreeBSD(t)
	var found []inspect.Node
	// The lab's nodes differ in firmware, and may in memory.
	out := l.Sh(t, "muster inspect --json "+l.Nodes[0]+" 2>/dev/null || :")
	if err := json.Unmarshal([]byte(out), &found); err != nil || len(found) != 1 || found[0].Hardware == nil {
		t.Fatalf("%v\n%s", err, out)
	}
	h := found[0].Hardware
	l.On(l.Nodes[0]).Is(t, "echo $(nproc) $(($(sysctl -n hw.physmem) >> 20)) $(kenv smbios.bios.version) $(diskinfo vtbd0 | cut -f 3)",
		fmt.Sprint(h.Threads, h.MemoryMiB, " "+h.Firmware+" ", h.Disks[0].Bytes))
	if h.Cores < 1 || h.CPU == "" || h.Model != "QEMU Standard PC (i440FX + PIIX, 1996)" || len(h.FirmwareDate) != len("2006-01-02") ||
		len(h.Links) == 0 || h.Links[0] != (inspect.Link{Name: "vtnet0", Mbits: 10000}) || found[0].Compared != (len(l.Nodes) > 1) {
		t.Error(out)
	}
}
