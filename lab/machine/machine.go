// Package machine describes a QEMU guest that stands in for a bare node: it has
// a blank disk, a serial console, and a network card that boots by PXE.
package machine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

const (
	qemu         = "qemu-system-x86_64"
	uefiFirmware = "/usr/share/ovmf/OVMF.fd"
	diskBytes    = 40 << 30
)

// Machine is one guest's hardware.
type Machine struct {
	MAC, Tap string
	UEFI     bool
	MemoryMB int
	CPUs     int
	// Disk is a sparse file, made blank if it is missing.
	Disk string
	// The serial console is served on ConsoleSocket and copied to ConsoleLog.
	ConsoleSocket, ConsoleLog string
}

// CheckHost says what this computer lacks for running machines.
func CheckHost() error {
	if _, err := exec.LookPath(qemu); err != nil {
		return fmt.Errorf("FreeBSD nodes need %s; Debian has it in qemu-system-x86", qemu)
	}
	if _, err := os.Stat(uefiFirmware); err != nil {
		return fmt.Errorf("UEFI nodes need %s; Debian has it in ovmf", uefiFirmware)
	}
	return nil
}

// Command makes the disk if need be, and gives the command that runs the
// machine. Killing that process is a power cut.
func (m Machine) Command() ([]string, error) {
	if err := makeDisk(m.Disk); err != nil {
		return nil, err
	}
	card := "virtio-net-pci,netdev=lan,bootindex=1,mac=" + m.MAC
	command := append([]string{qemu}, processor()...)
	if m.UEFI {
		// Without the card's option ROM, the firmware uses its own PXE, as a server's does.
		command = append(command, "-bios", uefiFirmware)
		card += ",romfile="
	}
	return append(command,
		"-nodefaults", "-display", "none", "-machine", "pc,graphics=off",
		"-m", strconv.Itoa(m.MemoryMB), "-smp", strconv.Itoa(m.CPUs), "-uuid", m.uuid(),
		"-boot", "reboot-timeout=5000",
		"-netdev", "tap,id=lan,script=no,downscript=no,ifname="+m.Tap, "-device", card,
		"-drive", "if=none,id=disk,format=raw,cache=unsafe,file="+escape(m.Disk),
		"-device", "virtio-blk-pci,drive=disk,bootindex=2",
		"-chardev", "socket,id=console,server=on,wait=off,logappend=on,path="+escape(m.ConsoleSocket)+",logfile="+escape(m.ConsoleLog),
		"-serial", "chardev:console",
	), nil
}

func escape(value string) string { return strings.ReplaceAll(value, ",", ",,") }

// uuid is stable, since FreeBSD takes its host ID from it.
func (m Machine) uuid() string {
	sum := sha256.Sum256([]byte(m.MAC))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

func processor() []string {
	if kvmWorks() {
		return []string{"-accel", "kvm", "-cpu", "host"}
	}
	// With no saved entropy and no RDRAND, a boot would wait for randomness.
	return []string{"-accel", "tcg", "-cpu", "qemu64,+rdrand"}
}

// kvmWorks starts a machine and quits, since /dev/kvm can exist and still fail.
func kvmWorks() bool {
	if _, err := os.Stat("/dev/kvm"); err != nil || runtime.GOARCH != "amd64" {
		return false
	}
	trial := exec.Command(qemu, "-accel", "kvm", "-cpu", "host", "-nodefaults", "-display", "none", "-monitor", "stdio")
	trial.Stdin = strings.NewReader("quit\n")
	return trial.Run() == nil
}

func makeDisk(name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	disk, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(disk.Truncate(diskBytes), disk.Close())
}
