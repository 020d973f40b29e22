package health_test

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"path/filepath"
	"testing"
	"time"

	"muster/internal/command"
	"muster/lab"
	"muster/lab/labtest"
)

// tellQEMU gives commands to the monitor of a machine that has the setting `server`.
func tellQEMU(t *testing.T, l *labtest.Lab, id string, commands ...string) {
	t.Helper()
	monitor, err := net.Dial("unix", filepath.Join(l.Dir, "machines", id, "monitor.sock"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = monitor.Close() }()
	_ = monitor.SetDeadline(time.Now().Add(labtest.WaitLimit))
	for _, line := range commands {
		_, _ = fmt.Fprintln(monitor, line)
	}
	var said []byte
	for replies := bufio.NewReader(monitor); bytes.Count(said, []byte("(qemu)")) <= len(commands); {
		more, err := replies.ReadBytes(')')
		if said = append(said, more...); err != nil || bytes.Contains(said, []byte("Error")) {
			t.Fatalf("%v: %v\n%q", commands, err, said)
		}
	}
}

// replayFailure has the real smartctl read a recording of the disk in which it says that it fails, since QEMU's never do.
const replayFailure = `cd /usr/local/sbin; mv smartctl smartctl.real
./smartctl.real -r ataioctl,2 -H -A /dev/ada0 | sed 's/\(SMART STATUS CHECK returned\) 0/\1 1/' >recording
printf '#!/bin/sh\nexec $0.real -H -A - </usr/local/sbin/recording\n' >smartctl; chmod +x smartctl`

func TestLongSMARTAndMachineChecks(t *testing.T) {
	l := labtest.FreeBSDHead(t).EitherHead(t)
	node, id, built := l.On("r01n01"), lab.MachineID(lab.NodeMAC(1)), t.TempDir()
	if _, err := command.RunWith(t.Context(), []string{"PACKAGES=" + built}, "sh", "-ec", `bsdtar -xf "$(sh ../../packages/build.sh smartmontools)" -C "$PACKAGES"`); err != nil {
		t.Fatal(err)
	}
	const records = "$state/nodeconf/health/records/records.json"
	l.Sh(t, "muster health survey; cp -p "+records+" $scratch")
	t.Cleanup(func() {
		l.PowerCycle(t, 1)
		l.Eventually(t, "sleep 3; muster nodes --state idle", "r01n01")
		l.Sh(t, "cp -p $scratch/records.json "+records)
	})
	l.KeepSite(t)
	l.AddSettings(t, "[health]\ncorrected_per_day = 1")
	l.Sh(t, "muster apply")
	l.SetMachine(t, lab.NodeMAC(1), "server", "yes")
	// diskprep keeps to the disk that it has.
	const blank = "-drive if=none,driver=null-co,read-zeroes=on,"
	l.SetMachine(t, lab.NodeMAC(1), "options", blank+"id=sata,size=2G -device ahci,id=ahci -device ide-hd,bus=ahci.0,drive=sata "+
		blank+"id=flash,size=3G -device nvme,id=nvme,drive=flash,serial=F1")
	l.PowerCycle(t, 1)

	smart := func(t *testing.T, want string) {
		t.Helper()
		node.Eventually(t, "cd /etc/muster/health; rm -f results/.smart; sh probe now >/dev/null; sleep 5; cat results/.smart", want)
	}
	reports := func(t *testing.T, want string) {
		t.Helper()
		l.Eventually(t, "sleep 2; muster status r01n01", want)
		l.Sh(t, "muster nodes --state alarm; muster health survey", "Faulty: r01n01")
	}

	t.Run("inspect names the node with more disks", func(t *testing.T) {
		node.Eventually(t, "sysctl -n kern.disks | xargs -n 1 | sort | xargs", "ada0 nda0 vtbd0")
		l.Fails(t, "muster inspect r01n02", "r01n02 differs in disks: 43 GB, against 2 GB + 3 GB + 43 GB on r01n01")
	})
	t.Run("sound disks are no fault, with smartctl or without", func(t *testing.T) {
		smart(t, "1 pass")
		l.Put(t, filepath.Join(built, "usr/local/sbin/smartctl"), "/var/tmp/smartctl")
		node.Sh(t, "mount -t tmpfs tmpfs /usr/local/sbin")
		l.Sh(t, "muster copy /var/tmp/smartctl /usr/local/sbin r01n01; rm /var/tmp/smartctl")
		node.Sh(t, "/usr/local/sbin/smartctl -H -A /dev/ada0 || :", "result: PASSED", "Pre-fail")
		smart(t, "1 pass")
	})
	t.Run("failing disks", func(t *testing.T) {
		tellQEMU(t, l, id, "qom-set /machine/peripheral/nvme smart_critical_warning 5")
		node.Sh(t, replayFailure)
		smart(t, "ada0 is failing: its health test failed")
		reports(t, "nda0 is failing: critical warning 0x05, available spare, device reliability")
		tellQEMU(t, l, id, "qom-set /machine/peripheral/nvme smart_critical_warning 0")
		node.Sh(t, "rm /usr/local/sbin/smartctl")
		smart(t, "1 pass")
	})
	t.Run("machine checks", func(t *testing.T) {
		const faults = "sh /etc/muster/health/probe | grep -e ^fault -e ^finished"
		inject := func(status, globalStatus string, count int) {
			tellQEMU(t, l, id, "mce 0 1 "+status+" "+globalStatus+" 0x1234000 0x8c")
			node.Eventually(t, "sysctl hw.mca.force_scan=1; sleep 1; sysctl hw.mca.count", fmt.Sprint("count: ", count))
		}
		inject("0x9c0000000000009f", "0", 1)
		node.Is(t, faults, "finished")
		inject("0x9c0000000000009f", "0", 2)
		node.Sh(t, faults, "fault [mca] 2 corrected errors in a day")
		// Without the bit EN the kernel only logs it, and does not panic.
		inject("0xac000000000000c0", "5", 3)
		reports(t, "[mca] an uncorrected error on CPU 0: ")
		l.Sh(t, "muster health report", "SMART  MCA")
	})
}
