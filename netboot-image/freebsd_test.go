package image_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
	"muster/racks"
)

func consoleOf(mac racks.MAC) string {
	return "/run/lab/machines/" + lab.MachineID(mac) + "/console.log"
}

func TestFreeBSDBootsByBIOSAndUEFI(t *testing.T) {
	l := labtest.FreeBSD(t)
	for i, name := range l.Nodes {
		node := l.On(name)
		node.Is(t, "sysctl -n kern.ostype machdep.bootmethod kern.racct.enable; hostname -s",
			"FreeBSD\n"+[]string{"UEFI", "BIOS"}[i%2]+"\n1\n"+name)
		node.Sh(t, "mount", "/images/lab/root on / (nfs, read-only", "tmpfs on /etc ", ":/home on /home (nfs")
		// The loader took the compressed copy, and programs find the plain kernel under either name.
		node.Sh(t, `loaded=$(kldstat -v -i 1 | sed -n 's/.* kernel (\(.*\))$/\1/p'); echo "$loaded"; test "$loaded" -ef /boot/kernel/kernel`, "/boot/compressed/")
		node.Is(t, `sysctl -n kern.bootfile kern.module_path | cut -d ';' -f 1; test "$(freebsd-version -k)" = "$(uname -r)"`, "/boot/kernel/kernel\n/boot/kernel")
		node.Sh(t, "kldload geom_zero; kldunload geom_zero")
		node.Fails(t, "touch /usr/new", "Read-only file system")
	}
	l.Is(t, "muster image diff lab 2>&1", "no differences")
}

func TestFreeBSDUsersCannotReadHostKeys(t *testing.T) {
	l := labtest.FreeBSD(t)
	asDemo := func(command string) string { return "su -m demo -c '" + command + "'" }
	node := l.On(l.Nodes[0])
	node.Fails(t, asDemo("cat /etc/ssh/ssh_host_ed25519_key"), "Permission denied")
	node.Fails(t, asDemo("ls /etc/.nodeconf"), "Permission denied")
	node.Fails(t, "mount | grep nodeconf")
	l.Fails(t, `grep -rl 'PRIVATE KEY' "$(muster image path lab)/etc/ssh"`)
}

func TestFreeBSDTakesOverlaysAndMountsWithoutARebuild(t *testing.T) {
	l := labtest.FreeBSD(t)
	node := l.On(l.Nodes[0])
	t.Cleanup(func() {
		node.Sh(t, "umount /projects/wind || true; rm -f /etc/greeting")
		l.Sh(t, "cd /etc/muster; mv cluster.toml.saved cluster.toml; rm -r overlays/all/etc/greeting; muster apply")
		node.Eventually(t, "/usr/libexec/muster/fetch-settings", "")
	})
	l.Sh(t, `cd /etc/muster; cp cluster.toml cluster.toml.saved
		mkdir -p overlays/all/etc /var/wind; echo gale >/var/wind/data
		echo hello >overlays/all/etc/greeting; chmod 775 overlays/all/etc/greeting
		printf '[[mounts]]\npath = "/projects/wind"\nsource = "/var/wind"\n' >>cluster.toml
		muster apply`)
	node.Eventually(t, "/usr/libexec/muster/fetch-settings; mount -a -t nfs; cat /projects/wind/data", "gale")
	node.Is(t, "cat /etc/greeting; stat -f %Lp /etc/greeting; grep -c /home /etc/fstab", "hello\n775\n1")
	l.Is(t, "muster image diff lab 2>&1", "no differences")
}

func TestFreeBSDUnknownMACBootsNothing(t *testing.T) {
	l := labtest.FreeBSD(t)
	unknownMAC := lab.NodeMAC(1000) // even, so it has BIOS
	t.Cleanup(func() {
		l.Outer().Sh(t, fmt.Sprintf("machine off %s; rm -r /run/lab/machines/%[1]s", lab.MachineID(unknownMAC)))
	})
	must(t, l.Plug(t.Context(), unknownMAC))
	l.Eventually(t, "cat "+consoleOf(unknownMAC), "Nothing to boot")
	l.Fails(t, "grep -a FreeBSD "+consoleOf(unknownMAC))
}

// One story, since each boot is slow: an image with no kernel, then with an rc
// that fails, then running a Linux program; and the way back.
// Each ssh checks the host key of the first boot. The image is of base packages, if there are any.
func TestFreeBSDImageIsUsedAndRolledBack(t *testing.T) {
	l := labtest.FreeBSD(t)
	name, id := l.Nodes[0], lab.MachineID(lab.NodeMAC(1))
	t.Cleanup(func() {
		if running, _ := l.On(name).Try("cat /etc/muster-image"); running != lab.Image {
			l.Sh(t, "muster image use lab "+name)
			l.PowerCycle(t, 1)
		}
		l.Sh(t, "rm -f /home/linux-program /etc/muster/overlays/all/etc/rc.conf.d/hostname; muster apply")
	})
	hasBasePackages := stockBasePackages(t, l)
	source, sets := "--sets sets", "base kernel"
	if hasBasePackages {
		source, sets = "--pkgbase pkgbase --keys pkgbase/keys", "minimal kernel"
	}
	l.Sh(t, `cd /run/lab; { cat image.conf; echo customize_cmd cust_linux; echo 'NANO_SETS="`+sets+`"'; } >next.conf
		muster image build next `+source+` -c next.conf; cp bin/muster /home/linux-program`)
	l.Sh(t, "muster image diff lab next", "added customization cust_linux")

	l.Sh(t, `cd /etc/muster; mkdir -p overlays/all/etc/rc.conf.d; echo 'stop_boot true' >overlays/all/etc/rc.conf.d/hostname
		muster image use next `+name)
	l.Fails(t, "muster image remove next", name+" would boot it")
	const inKernelDirectory = `cd "$(muster image path next)/boot/kernel"; `
	l.Sh(t, inKernelDirectory+"mv kernel away")
	console := consoleOf(lab.NodeMAC(1))
	console = "tail -c +" + l.Sh(t, "wc -c <"+console) + " " + console
	l.Outer().Sh(t, "machine off "+id+"; machine on "+id)

	// Nobody touches the node from here on: it tries again by itself.
	l.Eventually(t, console, "muster: boot failed: the kernel did not load")
	l.Sh(t, inKernelDirectory+"mv away kernel")
	l.Eventually(t, console, "muster: boot failed: /etc/rc stopped")
	l.Sh(t, "rm /etc/muster/overlays/all/etc/rc.conf.d/hostname; muster apply")
	must(t, l.AwaitNodes(t.Context(), name))
	l.On(name).Is(t, "cat /etc/muster-image", "next")
	l.On(name).Sh(t, "/home/linux-program --help", "Usage:")
	t.Run("base packages run an MPI job", func(t *testing.T) {
		if !hasBasePackages {
			t.Skip("needs a signed repository of FreeBSD's base packages in $FREEBSD_SETS/pkgbase")
		}
		checkBasePackageNode(t, l, name)
	})

	l.Sh(t, "muster image rollback "+name, "will boot lab next")
	l.Fails(t, "muster image remove next", "still running on "+name)
	l.PowerCycle(t, 1)
	l.On(name).Is(t, "cat /etc/muster-image", lab.Image)
	l.Sh(t, "muster image remove next")
}

func TestFreeBSDHostBuildsTheSameImage(t *testing.T) {
	l := labtest.FreeBSD(t)
	shared := filepath.Join(l.Dir, "machines/head/home/builder")
	t.Cleanup(func() { must(t, os.RemoveAll(shared)) })
	must(t, imagetest.WriteSets(filepath.Join(shared, "sets"),
		imagetest.File("./sbin/shutdown", 0o4554, "").Owned("root", 0, "operator", 5),
		imagetest.Symlink("./etc/termcap", "/usr/share/misc/termcap")))
	must(t, imagetest.Package{Name: "grid", Version: "1", Scripts: map[string]string{"pre-install": accountScript},
		Entries: []imagetest.Entry{imagetest.File("/usr/local/etc/grid.conf.sample", 0o640, "").Owned("grid", 0, "grid", 0)},
	}.Write(filepath.Join(shared, "Pkg")))
	key := imagetest.NewKey()
	_, err := imagetest.WriteRepository(filepath.Join(shared, "base"), key, imagetest.BasePackages("15.1")...)
	must(t, errors.Join(err, key.WriteFingerprint(filepath.Join(shared, "keys/trusted"))))
	l.Sh(t, `cd /home/builder; mkdir -p Files/etc; echo hello >Files/etc/motd
		echo customize_cmd cust_comconsole cust_allow_ssh_root cust_install_files cust_pkgng >shared.conf; echo . shared.conf >image.conf`)
	compile := exec.Command("go", "build", "-o", filepath.Join(shared, "muster"), "muster/cmd/muster")
	compile.Env = append(os.Environ(), "GOOS=freebsd", "GOARCH=amd64", "CGO_ENABLED=0")
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	const build = `; store=$(mktemp -d); cd /home/builder
		for source in "a --sets sets" "b --pkgbase base --keys keys"; do
			$muster image build $source -c image.conf --store "$store" >/dev/null 2>"$store/log" || cat "$store/log"
		done
		cat "$store"/[ab]/inventory; rm -r "$store"`
	onLinux := l.Sh(t, "muster=muster"+build, "/etc/local/grid.conf", "/usr/share/pkgbase/FreeBSD-runtime.json")
	onFreeBSD := l.On(l.Nodes[0]).Sh(t, "muster=./muster"+build)
	for line := range strings.Lines(onFreeBSD + "\n") {
		if !strings.Contains(onLinux+"\n", line) {
			t.Errorf("only on FreeBSD: %s", line)
		}
	}
	if len(onFreeBSD) != len(onLinux) {
		t.Errorf("the inventories have %d and %d bytes", len(onFreeBSD), len(onLinux))
	}
}
