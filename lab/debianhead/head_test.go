package debianhead

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// head is a lab whose head is a Debian under systemd. Its shell is root's there.
type head struct{ *labtest.Lab }

// startHead boots a fresh Debian whose apt can install the packages. /root has muster's package.
func startHead(t *testing.T, suite string, packages []string) head {
	t.Helper()
	return bootHead(t, func(root string) {
		debs := t.TempDir()
		run(t, "sh", "../../packages/release/deb.sh", labtest.Binary(t), debs)
		depends := strings.Fields(run(t, "sh", "-ec", `dpkg-deb --field "$0"/*.deb Depends | tr -d ,`, debs))
		run(t, slices.Concat([]string{"sh", "testdata/install", root, suite}, packages, depends)...)
		must(t, os.CopyFS(filepath.Join(root, "root"), os.DirFS(debs)))
	})
}

// bootHead boots the system that install puts at root.
func bootHead(t *testing.T, install func(root string)) head {
	t.Helper()
	labtest.Require(t)
	for program, from := range map[string]string{"systemd-nspawn": "systemd-container", "debootstrap": "debootstrap", "dpkg-scanpackages": "dpkg-dev"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("needs the package " + from)
		}
	}
	if release, _ := os.ReadFile("/etc/os-release"); !slices.Contains(strings.Fields(string(release)), "ID=debian") {
		t.Skip("needs Debian itself, whose apt fetches the head's packages")
	}
	cgroups := reserveCgroups(t)
	h := head{labtest.Start(t, lab.Options{Empty: true})}
	h.Shell = h.Through("enter-debian", "head")
	dir := filepath.Join(h.Dir, "machines", "head")

	must(t, os.MkdirAll(dir, 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "kind"), []byte("debian\n"), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "cgroups"), []byte(strings.Join(cgroups, "\n")+"\n"), 0o644))
	for _, exported := range []string{"home", "var"} { // where namespace nodes look for them
		must(t, os.Symlink("root/"+exported, filepath.Join(dir, exported)))
	}
	run(t, "install", "testdata/start-debian", "testdata/enter-debian", filepath.Join(h.Dir, "bin"))
	install(h.path("/"))

	t.Cleanup(func() {
		if t.Failed() {
			state, _ := h.Try("set +e; systemctl list-units --type service --all --no-legend | grep -v inactive; journalctl -n 60; tail /var/spool/gridengine/qmaster/messages")
			t.Logf("the head after the failure:\n%s\n%s", state, run(t, "tail", filepath.Join(dir, "console.log")))
		}
	})
	h.Outer().Sh(t, "machine on head")
	h.awaitBoot(t)
	return h
}

// path gives where this machine sees a file of the head.
func (h head) path(file string) string { return filepath.Join(h.Dir, "machines", "head", "root", file) }

// reserveCgroups names a new control group below ours in each hierarchy that systemd manages, and removes them after the test.
func reserveCgroups(t *testing.T) (groups []string) {
	t.Helper()
	ours, err := os.ReadFile("/proc/self/cgroup")
	must(t, err)
	mounts := map[string][]string{"": {"/sys/fs/cgroup", "/sys/fs/cgroup/unified"}, "name=systemd": {"/sys/fs/cgroup/systemd"}}
	for line := range strings.Lines(string(ours)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		for _, mount := range mounts[fields[1]] {
			if _, err := os.Stat(filepath.Join(mount, "cgroup.procs")); err == nil {
				groups = append(groups, filepath.Join(mount, fields[2], fmt.Sprint("muster-head-", os.Getpid())))
			}
		}
	}
	t.Cleanup(func() {
		for _, group := range groups {
			run(t, "sh", "-ec", `[ ! -d "$0" ] || find "$0" -type d -delete`, group)
		}
	})
	return groups
}

// awaitBoot waits until systemd has no more to start. Some units that the head does not need fail in a container.
func (h head) awaitBoot(t *testing.T) {
	t.Helper()
	h.Eventually(t, "[ ! -e /run/old-boot ]; systemctl is-active multi-user.target", "active")
}

func (h head) reboot(t *testing.T) {
	t.Helper()
	h.Sh(t, "touch /run/old-boot; systemd-run --on-active=0.1 --timer-property AccuracySec=0.1 systemctl reboot")
	h.awaitBoot(t)
}

var aptInstall = regexp.MustCompile(`apt-get install (?:.*\\\n)*.*`)

// packagesOf gives the packages that commands install from Debian.
func packagesOf(commands []string) (packages []string) {
	for _, install := range aptInstall.FindAllString(strings.Join(commands, ""), -1) {
		packages = append(packages, strings.Fields(install)[2:]...)
	}
	return slices.DeleteFunc(packages, func(word string) bool { return strings.ContainsAny(word[:1], `-.\`) })
}

func run(t *testing.T, argv ...string) string {
	t.Helper()
	out, err := exec.Command(argv[0], argv[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(argv, " "), err, out)
	}
	return string(out)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
