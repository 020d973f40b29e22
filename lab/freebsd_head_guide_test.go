package lab_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"muster/internal/command"
	"muster/lab"
	"muster/lab/labtest"
)

const (
	// server stands in for FreeBSD's download and package servers.
	server = "http://" + lab.OuterAddress + ":8000"
	// fromFreeBSD are our builds of the packages that the guide takes from FreeBSD's repository.
	fromFreeBSD = "dnsmasq nagios4 monitoring-plugins conserver-com ipmitool"
)

// standInForTheInternet gives the head what the guide takes for granted: pkg, FreeBSD's repository, a mirror of the release, and /root/packages.
func standInForTheInternet(t *testing.T, l *labtest.Lab, pkg string) {
	// With nothing in Go's cache, this can outlast command.Run's limit.
	build := exec.CommandContext(t.Context(), "sh", "../packages/build.sh", "muster")
	build.Env = append(os.Environ(), "PACKAGES="+filepath.Join(l.Dir, "packages"), "CROSS_CACHE="+t.TempDir())
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building muster's package: %v\n%s", err, out)
	}
	if _, err := command.Run(t.Context(), "cp", pkg, filepath.Join(l.Dir, "pkg-static")); err != nil {
		t.Fatal(err)
	}
	l.Outer().Sh(t, `cd /run/lab; mkdir www; ln -s ../sets www/15.1-RELEASE
		bsdtar -cf www/files.tar pkg-static packages; busybox httpd -p `+lab.OuterAddress+`:8000 -h www`)
	l.Sh(t, `fetch -qo - `+server+`/files.tar | tar -xf -
		mkdir -p /usr/local/sbin /usr/local/etc/pkg/repos /var/ports; install pkg-static /usr/local/sbin/pkg
		for name in `+fromFreeBSD+`; do cp packages/$name-[0-9]*.pkg /var/ports; done
		pkg repo /var/ports
		printf '%s\n' 'FreeBSD-ports: { url: "file:///var/ports", mirror_type: none, signature_type: none }' \
			'FreeBSD-ports-kmods: { enabled: no }' >/usr/local/etc/pkg/repos/FreeBSD.conf`)
}

// rackNodes gives the lab two machines that are off, with BMCs at the guide's addresses, and gives the BMCs' password.
func rackNodes(t *testing.T, l *labtest.Lab) string {
	if err := lab.CanWire(); err != nil {
		t.Fatal(err)
	}
	password := rand.Text()[:16]
	if err := os.WriteFile(filepath.Join(l.Dir, "bmc-password"), []byte(password), 0o600); err != nil {
		t.Fatal(err)
	}
	for n := 1; n <= 2; n++ {
		if err := l.Plug(t.Context(), lab.NodeMAC(n)); err != nil {
			t.Fatal(err)
		}
		l.Outer().Sh(t, fmt.Sprintf("machine off %[1]s; bmc start %[1]s 10.5.249.%d", lab.MachineID(lab.NodeMAC(n)), n))
	}
	return password
}

// readGuide gives the page with all that the test does otherwise.
func readGuide(t *testing.T, password string) *labtest.Guide {
	guide := labtest.ReadGuide(t, "../docs/freebsd-head.md")
	guide.Substitute(t, "ix0", "vtnet0", "the guest's card")
	guide.Substitute(t, "da1", "vtbd0", "the guest's blank disk")
	guide.Substitute(t, "--release 15.1", "--release 15.1 --mirror "+server, "the lab has no internet")
	guide.Substitute(t, "cust_pkgng\n", "cust_pkgng\n"+labtest.WithoutASLR+"\n", "an emulator is several times slower with ASLR")
	guide.PipeBMCPassword(t, "/usr/local/etc/muster", password)
	return guide
}

// guideSteps has each section of the page, with what its commands must print, and a script that must then succeed.
var guideSteps = []struct {
	heading string
	prints  []string
	check   string
}{
	{"1. Install FreeBSD", nil, `test "$(zfs get -Ho value canmount zroot/var)" = off`},
	{"2. Install the packages", nil, `pkg check -sa; test -z "$(pkg check -qdna)"; test "$(pkg query %R muster dnsmasq | sort | xargs)" = "FreeBSD-ports muster"`},
	{"3. Create the site", nil, "muster apply --check"},
	{"4. Build an image", []string{"downloading", "built first"}, "test -x /var/db/muster/images/first/root/usr/local/mpi/mpich/bin/mpiexec"},
	{"5. Add nodes", []string{"r01n[01-02]: up"}, "muster run -c uname @all"},
	{"6. Run a job", []string{"of 4 on r01n01", "of 4 on r01n02"}, `test "$(zfs list -Ho name /home/alice/hello.out)" = zroot/home/alice`},
	{"7. Turn on backups", nil, "cmp /home/alice/hello.out /tmp/restored/home/alice/hello.out"},
	{"8. Check the cluster", nil, "service muster_web status"},
}

func followGuide(t *testing.T, l *labtest.Lab) {
	guide := readGuide(t, rackNodes(t, l))
	var headings []string
	for _, step := range guideSteps {
		headings = append(headings, step.heading)
	}
	if !slices.Equal(headings, guide.Headings()) {
		t.Fatalf("the page has commands under %q, and the test runs %q", guide.Headings(), headings)
	}
	for _, step := range guideSteps {
		passed := t.Run(step.heading, func(t *testing.T) {
			guide.Follow(t, l.Shell, step.heading, step.prints...)
			l.Sh(t, step.check)
		})
		if !passed {
			t.FailNow()
		}
	}
}
