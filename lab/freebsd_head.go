package lab

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/platform"
	"muster/internal/service"
)

const (
	// freeBSDHead is the kind of machine that is a FreeBSD head under QEMU.
	freeBSDHead = "freebsd-head"
	// The head's second card and the outer namespace share a network of their own.
	outerAddress, outsideAddress = "192.0.2.1", "192.0.2.2"

	headMemoryMB  = 1536
	headBootLimit = 15 * time.Minute
	headDir       = "/run/lab/machines/" + headID

	// The lab has no FreeBSD package of either.
	withoutNagiosAndGmetad = "[services]\nnagios = false\ngmetad = false\n"
)

// setUpFreeBSDHead is setUpHead for a head that is a FreeBSD guest.
func (l Lab) setUpFreeBSDHead(ctx context.Context, options Options) (string, error) {
	if err := checkFreeBSDHead(options.FreeBSD); err != nil {
		return "", err
	}
	if err := l.prepareQEMU(ctx, options.FreeBSD); err != nil {
		return "", err
	}
	options.say("building the image, and installing FreeBSD on the head's disk")
	if err := l.installFreeBSDHead(ctx, options.FreeBSD.HeadBinary); err != nil {
		return "", err
	}
	options.say("booting the head")
	if err := l.Switch(ctx, "on", headID); err != nil {
		return "", err
	}
	options.Settings = fmt.Sprintf("%sganglia = %t\n%s", withoutNagiosAndGmetad, l.ImageHas("etc/local/rc.d/gmond"), options.Settings)
	if err := l.writeSite(ctx, options); err != nil {
		return "", err
	}
	_, err := l.muster(ctx, "image", "use", "--no-apply", Image, "@all")
	return QEMU, err
}

func checkFreeBSDHead(options FreeBSD) error {
	if options.Sets == "" {
		return errors.New("a FreeBSD head is installed from release sets: give --freebsd SETS_DIR too")
	}
	program, err := elf.Open(options.HeadBinary)
	if err == nil && (program.OSABI != elf.ELFOSABI_FREEBSD || program.Machine != elf.EM_X86_64) {
		err = errors.New("it is for another system")
	}
	if program != nil {
		_ = program.Close()
	}
	if err != nil {
		return fmt.Errorf("%s must be a muster built with GOOS=freebsd GOARCH=amd64: %w", options.HeadBinary, err)
	}
	for _, program := range []string{"makefs", "bsdtar", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			return errors.New("a FreeBSD head needs these Debian packages: makefs libarchive-tools jq")
		}
	}
	return nil
}

// installFreeBSDHead makes the head's disks. The nodes' image is built here, not under emulation.
func (l Lab) installFreeBSDHead(ctx context.Context, binary string) error {
	err := l.makeMachine(headID, map[string]string{
		"mac": headMAC, "kind": freeBSDHead, "address": HeadAddress + "/16",
		"outer-address": outerAddress, "outside-address": outsideAddress,
	})
	if err != nil {
		return err
	}
	for name, value := range map[string]string{"memory": strconv.Itoa(headMemoryMB), "firmware": "bios"} {
		if err := os.WriteFile(l.path("qemu", name+"."+headID), []byte(value), 0o644); err != nil {
			return err
		}
	}
	if _, err := output(exec.Command("cp", "--", binary, l.path("machines", headID, "muster"))); err != nil {
		return err
	}
	// The store is where ImageHas looks for a Debian head's.
	store := headDir + platform.ByName["debian"].StateDir + "/images"
	script := fmt.Sprintf("%s --store %s %s; install-freebsd-head %s %[2]s", BuildImage, store, Image, headDir)
	_, err = output(l.InOuter(ctx, "sh", "-ec", script))
	return err
}

func (l Lab) hasFreeBSDHead() bool { return l.has("machines", headID, "outside-address") }

// headPlatform is the row of the table that applies to the lab's head.
func (l Lab) headPlatform() platform.Platform {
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
