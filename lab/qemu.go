package lab

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// QEMU is the kind of machine that boots the real FreeBSD image.
	QEMU = "qemu"
	// Image names the image that a FreeBSD lab starts with.
	Image = "lab"
	// BuildImage, followed by a name, is the command that builds the lab's image again on its head.
	BuildImage = "muster image build --sets /run/lab/sets -c /run/lab/image.conf"

	uefiFirmware = "/usr/share/ovmf/OVMF.fd"
	// largeMemoryMB is past 4 GiB, where 32-bit counts of bytes wrap.
	largeMemoryMB = 4608
)

//go:embed image.conf
var imageConfig []byte

// headPackages are for a FreeBSD head, and stay out of the nodes' image.
var headPackages = []string{"bacula15-client", "bacula15-server", "conserver-com", "ipmitool", "monitoring-plugins", "nagios4", "powerman", "sqlite3"}

// announceRouter has the switch answer IPv6 router solicitations, with no route.
// The BIOS card's boot ROM would wait 15 seconds for such an answer at every boot.
const announceRouter = `ip address add fd00:5::1/64 dev switch nodad
dnsmasq --conf-file=/dev/null --port=0 --pid-file= --leasefile-ro --quiet-ra --dhcp-range=fd00:5::,ra-only --ra-param=switch,0,0`

// FreeBSD holds the options of a lab whose nodes are QEMU machines.
type FreeBSD struct {
	// Sets is a directory of release sets. Without it, the nodes are namespaces.
	Sets string
	// Packages is a directory of .pkg files for the image. It need not exist.
	Packages string
	// MemoryMB is each node's memory. If it is zero, the first has 4.5 GiB and the others 1 GiB.
	MemoryMB int
	// CPUs is each node's number of processors, or zero for one.
	CPUs int
	// Firmware is "bios" or "uefi". If it is empty, odd nodes have UEFI and even ones BIOS.
	Firmware string
	// HeadBinary is a muster built for FreeBSD. With it, the head is a FreeBSD guest too.
	HeadBinary string
}

// prepareNodes runs after the site is written and before its first apply. It gives the nodes' kind.
func (l Lab) prepareNodes(ctx context.Context, options Options) (string, error) {
	if options.FreeBSD.Sets == "" {
		return Namespace, nil
	}
	if err := l.prepareQEMU(ctx, options.FreeBSD); err != nil {
		return "", err
	}
	options.say("building the image")
	_, err := output(l.OnHead(ctx, "root", "sh", "-ec", BuildImage+" $0; muster image use --no-apply $0 @all", Image))
	return QEMU, err
}

func (l Lab) prepareQEMU(ctx context.Context, options FreeBSD) error {
	if err := errors.Join(checkQEMU(), l.copyImageInputs(options), l.sizeMachines(options)); err != nil {
		return err
	}
	// Where the kernel has no IPv6 this fails, and boots are only slower.
	_ = l.InOuter(ctx, "sh", "-ec", announceRouter).Run()
	return nil
}

func checkQEMU() error {
	_, noQEMU := exec.LookPath("qemu-system-x86_64")
	if _, noFirmware := os.Stat(uefiFirmware); noQEMU != nil || noFirmware != nil {
		return errors.New("FreeBSD nodes need these Debian packages: qemu-system-x86 ipxe-qemu ovmf")
	}
	return nil
}

// copyImageInputs copies what the image is made from into the lab, since the
// head does not see all of this machine's directories.
func (l Lab) copyImageInputs(options FreeBSD) error {
	var sets []string
	for _, name := range []string{"MANIFEST", "base.txz", "kernel.txz"} {
		sets = append(sets, filepath.Join(options.Sets, name))
		if _, err := os.Stat(sets[len(sets)-1]); err != nil {
			return fmt.Errorf("%s is not a directory of release sets: %w", options.Sets, err)
		}
	}
	packages := newestPackages(options.Packages)
	forNodes := slices.DeleteFunc(slices.Clone(packages), func(file string) bool { return slices.Contains(headPackages, packageName(file)) })
	return errors.Join(l.stock("sets", sets), l.stock("packages", packages), l.stock("Pkg", forNodes),
		os.WriteFile(l.path("image.conf"), imageConfig, 0o644))
}

// packageName gives the name in a file NAME-VERSION.pkg.
func packageName(file string) string {
	base := filepath.Base(file)
	return base[:max(strings.LastIndexByte(base, '-'), 0)]
}

func (l Lab) stock(directory string, files []string) error {
	if err := os.MkdirAll(l.path(directory), 0o755); err != nil || len(files) == 0 {
		return err
	}
	_, err := output(exec.Command("cp", append([]string{"-t", l.path(directory), "--"}, files...)...))
	return err
}

// newestPackages gives the last-built file of each package in a directory.
func newestPackages(dir string) (files []string) {
	entries, _ := os.ReadDir(dir)
	newest := map[string]os.FileInfo{}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || filepath.Ext(entry.Name()) != ".pkg" {
			continue
		}
		name := packageName(entry.Name())
		if newest[name] == nil || info.ModTime().After(newest[name].ModTime()) {
			newest[name] = info
		}
	}
	for _, info := range newest {
		files = append(files, filepath.Join(dir, info.Name()))
	}
	return files
}

// sizeMachines writes the settings that start-qemu reads.
func (l Lab) sizeMachines(options FreeBSD) error {
	const leastMemoryMB = 256
	if options.CPUs < 0 || options.MemoryMB != 0 && options.MemoryMB < leastMemoryMB {
		return fmt.Errorf("a FreeBSD node needs a processor and at least %d MB", leastMemoryMB)
	}
	settings := map[string]string{"cpus": strconv.Itoa(max(options.CPUs, 1))}
	if options.MemoryMB == 0 {
		settings["memory."+MachineID(NodeMAC(1))] = strconv.Itoa(largeMemoryMB)
	} else {
		settings["memory"] = strconv.Itoa(options.MemoryMB)
	}
	switch options.Firmware {
	case "":
	case "bios", "uefi":
		settings["firmware"] = options.Firmware
	default:
		return fmt.Errorf("the firmware is bios or uefi, not %q", options.Firmware)
	}
	err := os.MkdirAll(l.path("qemu"), 0o755)
	for name, value := range settings {
		err = errors.Join(err, os.WriteFile(l.path("qemu", name), []byte(value+"\n"), 0o644))
	}
	return err
}

// ImageHas says whether the lab's FreeBSD image holds a file, such as a package's rc script.
func (l Lab) ImageHas(path string) bool {
	return l.has("machines", headID, "var/lib/muster/images", Image, "root", path)
}

// readiness gives the time that nodes have to come up, and the states of one that has not.
func (l Lab) readiness() (time.Duration, string) {
	if !l.has("qemu") {
		return 3 * time.Minute, "unreachable,absent,execd-down,unmonitored"
	}
	states := "unreachable"
	if l.ImageHas("etc/local/rc.d/sge_execd") {
		states += ",absent,execd-down"
	}
	if l.ImageHas("etc/local/rc.d/gmond") {
		states += ",unmonitored"
	}
	return 15 * time.Minute, states
}
