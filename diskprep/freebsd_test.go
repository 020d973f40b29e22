package diskprep_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab"
	"muster/lab/labtest"
)

const showStatus = "cat /etc/muster/diskprep.status"

func machineID(number int) string { return lab.MachineID(lab.NodeMAC(number)) }

func diskFile(l *labtest.Lab, number int) string {
	return filepath.Join(l.Dir, "machines", machineID(number), "disk")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFreeBSDMemoryDisks(t *testing.T) {
	l := labtest.FreeBSD(t)
	harness, err := os.ReadFile("testdata/harness.sh")
	must(t, err)
	// A node takes one case at a time, since each clears all memory disks' swap.
	for i, cases := range [][]string{{"cut-blank", "lifecycle", "unfit"}, {"cut-outdated", "cut-table", "foreign"}} {
		t.Run(l.Nodes[i], func(t *testing.T) {
			t.Parallel()
			for _, name := range cases {
				t.Run(name, func(t *testing.T) {
					script, err := os.ReadFile("testdata/cases/" + name + ".sh")
					must(t, err)
					l.On(l.Nodes[i]).Sh(t, "sh -c "+shellescape.Quote(string(harness)+string(script)))
				})
			}
		})
	}
}

const smallLayout = `
[layouts.small]
version = 7
partitions = [
  { mount = "/var", size = "1G" },
  { mount = "/localscratch", size = "5%" },
  { mount = "swap", size = "64M" },
]`

// The first node keeps its data over a power cut and then meets a foreign disk.
// The second is given a new layout, and loses power while making it.
func TestFreeBSDDisksThroughRealBoots(t *testing.T) {
	l := labtest.FreeBSD(t)
	first, second := l.On(l.Nodes[0]), l.On(l.Nodes[1])
	for _, node := range []labtest.Shell{first, second} {
		node.Sh(t, showStatus+"; swapinfo; df /var /tmp /localscratch", "state=ok", "label/swap-v1-", "vtbd0p3", "vtbd0p4", "vtbd0p5")
		node.Sh(t, "echo result >/localscratch/kept; fsync /localscratch/kept /localscratch")
	}

	ownDisk := diskFile(l, 1) + ".own"
	l.Sh(t, `cp /etc/muster/cluster.toml /root/cluster.toml.kept`)
	t.Cleanup(func() {
		l.Sh(t, fmt.Sprintf(`muster node set --no-apply %s layout=; cat /root/cluster.toml.kept >/etc/muster/cluster.toml; muster apply`, l.Nodes[1]))
		l.Outer().Sh(t, fmt.Sprintf("machine off %s; machine off %s", machineID(1), machineID(2)))
		if _, err := os.Stat(ownDisk); err == nil {
			must(t, os.Rename(ownDisk, diskFile(l, 1)))
		}
		l.Outer().Sh(t, fmt.Sprintf("machine on %s; machine on %s", machineID(1), machineID(2)))
		must(t, l.AwaitNodes(context.Background(), l.Nodes[:2]...))
		first.Sh(t, showStatus+"; rm /localscratch/kept", "state=ok", "kept its data")
		second.Sh(t, showStatus, "state=ok", "layout=default", "had another layout")
	})

	l.Sh(t, fmt.Sprintf(`echo '%s' >>/etc/muster/cluster.toml; muster node set %s layout=small`, smallLayout, l.Nodes[1]))
	l.Outer().Sh(t, fmt.Sprintf(`
		for id in %[1]s %[2]s; do machine off $id; machine on $id; done
		unfinished() { head -c 2048 /run/lab/machines/%[2]s/disk | tr -d '\000' | grep -aq diskprep-unfinished; }
		until unfinished; do sleep 0.1; done
		machine off %[2]s
		unfinished
		machine on %[2]s`, machineID(1), machineID(2)))
	first.Eventually(t, showStatus, "kept its data")
	first.Is(t, "cat /localscratch/kept", "result")

	l.Outer().Sh(t, "machine off "+machineID(1))
	must(t, os.Rename(diskFile(l, 1), ownDisk))
	foreign := append([]byte("someone's thesis"), make([]byte, 1<<20)...)
	must(t, os.WriteFile(diskFile(l, 1), foreign, 0o600))
	must(t, os.Truncate(diskFile(l, 1), 8<<30))
	before, err := os.Stat(diskFile(l, 1))
	must(t, err)
	l.Outer().Sh(t, "machine on "+machineID(1))

	second.Eventually(t, showStatus, "layout small version 7: it was left half partitioned")
	second.Sh(t, "test ! -e /localscratch/kept; df /tmp; LC_ALL=C fstyp -l /dev/vtbd0p3; swapinfo", "tmpfs", "localscratch-v7", "swap-v7-")

	first.Eventually(t, showStatus, "state=ram\ncause=foreign")
	first.Sh(t, "df /var; ls /var/db/pkg", "tmpfs")
	after, err := os.Stat(diskFile(l, 1))
	must(t, err)
	if !after.ModTime().Equal(before.ModTime()) {
		t.Error("the foreign disk was written to")
	}
}

// Each node's disk is put, read-only, in a machine that has no network to boot from.
func TestFreeBSDDiskRebootsWhenPXEFails(t *testing.T) {
	l := labtest.FreeBSD(t)
	for i, firmware := range [][]string{nil, {"-bios", "/usr/share/ovmf/OVMF.fd"}} {
		ctx, cancel := context.WithTimeout(t.Context(), labtest.WaitLimit)
		// With -no-reboot, QEMU ends when the machine resets.
		out, err := exec.CommandContext(ctx, "qemu-system-x86_64", append(firmware,
			"-nodefaults", "-display", "none", "-machine", "pc,graphics=off", "-serial", "stdio", "-no-reboot",
			"-drive", "if=virtio,format=raw,readonly=on,file.locking=off,file="+diskFile(l, i+1))...).CombinedOutput()
		cancel()
		if err != nil || !strings.Contains(string(out), "network boot failed") {
			t.Errorf("firmware %q: %v\n%q", firmware, err, out)
		}
	}
}
