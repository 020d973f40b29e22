package lab

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/platform"
	"muster/internal/service"
)

const (
	// freeBSDHead is the kind of machine that is a FreeBSD head under QEMU.
	freeBSDHead = "freebsd-head"
	// OuterAddress is the outer namespace's, on a network that it shares with the second card of a FreeBSD head.
	OuterAddress   = "192.0.2.1"
	outsideAddress = "192.0.2.2"

	headMemoryMB  = 2048
	headBootLimit = 30 * time.Minute
	headDir       = "/run/lab/machines/" + headID
)

// setUpFreeBSDHead is setUpHead for a head that is a FreeBSD guest. It has each service whose package is built.
func (l Lab) setUpFreeBSDHead(ctx context.Context, options Options) (string, error) {
	if err := checkHeadBinary(options.FreeBSD.HeadBinary); err != nil {
		return "", err
	}
	options.say("installing FreeBSD on the head's disk")
	if err := l.installFreeBSDHead(ctx, options.FreeBSD); err != nil {
		return "", err
	}
	if _, err := output(exec.Command("cp", "--", options.FreeBSD.HeadBinary, l.path("machines", headID, "muster"))); err != nil {
		return "", err
	}
	// The image is built here, not under emulation. Its store is where ImageHas looks for a Debian head's.
	options.say("building the image")
	store := headDir + platform.ByName["debian"].StateDir + "/images"
	if _, err := output(l.InOuter(ctx, "sh", "-ec", BuildImage+" --store $0 $1", store, Image)); err != nil {
		return "", err
	}
	packages := slices.DeleteFunc(append([]string{"ganglia-monitor-core", "modules"}, headPackages...), func(name string) bool { return !l.hasPackage(name) })
	options.say("booting the head")
	if err := l.bootFreeBSDHead(ctx, append([]string{store, "dnsmasq", "gridengine"}, packages...)...); err != nil {
		return "", err
	}
	options.Settings = fmt.Sprintf("[services]\nnagios = %t\nganglia = %t\ngmetad = %t\n%s",
		l.hasPackage("nagios4"), l.ImageHas("etc/local/rc.d/gmond"), l.ImageHas("etc/local/rc.d/gmetad"), options.Settings)
	if err := l.writeSite(ctx, options); err != nil {
		return "", err
	}
	_, err := l.muster(ctx, "image", "use", "--no-apply", Image, "@all")
	return QEMU, err
}

// StartBareFreeBSDHead gives an empty lab a head as FreeBSD's installer leaves it, with no package and no
// address on the cluster's network. Its card there is vtnet0, and it has a blank disk, vtbd0.
func (l Lab) StartBareFreeBSDHead(ctx context.Context, options FreeBSD) error {
	if err := l.installFreeBSDHead(ctx, options); err != nil {
		return err
	}
	return errors.Join(l.bootFreeBSDHead(ctx), os.WriteFile(l.path("kind"), []byte(QEMU), 0o644))
}

func checkHeadBinary(path string) error {
	program, err := elf.Open(path)
	if err == nil && (program.OSABI != elf.ELFOSABI_FREEBSD || program.Machine != elf.EM_X86_64) {
		err = errors.New("it is for another system")
	}
	if program != nil {
		_ = program.Close()
	}
	if err != nil {
		return fmt.Errorf("%s must be a muster built with GOOS=freebsd GOARCH=amd64: %w", path, err)
	}
	return nil
}

// installFreeBSDHead makes the head's machine, and its system disk.
func (l Lab) installFreeBSDHead(ctx context.Context, options FreeBSD) error {
	if options.Sets == "" {
		return errors.New("a FreeBSD head is installed from release sets: give --freebsd SETS_DIR too")
	}
	for _, program := range []string{"makefs", "bsdtar", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			return errors.New("a FreeBSD head needs these Debian packages: makefs libarchive-tools jq")
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	if err := l.prepareQEMU(ctx, options); err != nil {
		return err
	}
	err = l.makeMachine(headID, map[string]string{
		"mac": headMAC, "kind": freeBSDHead, "address": HeadAddress + "/16",
		"outer-address": OuterAddress, "outside-address": outsideAddress,
	})
	if err != nil {
		return err
	}
	for name, value := range map[string]string{"memory": strconv.Itoa(headMemoryMB), "firmware": "bios"} {
		if err := os.WriteFile(l.path("qemu", name+"."+headID), []byte(value), 0o644); err != nil {
			return err
		}
	}
	_, err = output(l.InOuter(ctx, "install-freebsd-head", headID, filepath.Join(cache, "muster", "freebsd-head")))
	return err
}

// bootFreeBSDHead boots it for the first time. contents are the further arguments of seed-freebsd-head.
func (l Lab) bootFreeBSDHead(ctx context.Context, contents ...string) error {
	if _, err := output(l.InOuter(ctx, append([]string{"seed-freebsd-head", headID}, contents...)...)); err != nil {
		return err
	}
	return l.Switch(ctx, "on", headID)
}

func (l Lab) hasPackage(name string) bool {
	return slices.ContainsFunc(newestPackages(l.path("packages")), func(file string) bool { return packageName(file) == name })
}

func (l Lab) hasFreeBSDHead() bool { return l.has("machines", headID, "outside-address") }

// HeadPlatform is the row of the table that applies to the lab's head.
func (l Lab) HeadPlatform() platform.Platform {
	if l.hasFreeBSDHead() {
		return platform.ByName["freebsd"]
	}
	return platform.ByName["debian"]
}

// awaitFreeBSDHead waits for a new login prompt, which comes once every daemon has started.
func (l Lab) awaitFreeBSDHead(ctx context.Context) error {
	console := l.path("machines", headID, "console.log")
	prompts := func() int {
		text, _ := os.ReadFile(console)
		return bytes.Count(text, []byte("\nlogin: "))
	}
	earlier := prompts()
	return service.Await(ctx, headBootLimit, func(context.Context) error {
		if prompts() == earlier {
			return fmt.Errorf("the head did not boot; see %s", console)
		}
		return nil
	})
}

// onFreeBSDHead is OnHead by ssh.
func (l Lab) onFreeBSDHead(ctx context.Context, user string, argv ...string) *exec.Cmd {
	return l.InOuter(ctx, "ssh", "-F", "/dev/null", "-i", headDir+"/key", "-l", user,
		"-o", "UserKnownHostsFile="+headDir+"/known_hosts", "-o", "BatchMode=yes", "-o", "LogLevel=ERROR",
		"-o", "KexAlgorithms=curve25519-sha256", "-o", "ConnectTimeout=30", "-o", "ServerAliveInterval=30",
		outsideAddress, shellescape.QuoteCommand(argv))
}
