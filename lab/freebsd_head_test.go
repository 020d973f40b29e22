package lab_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"muster/internal/command"
	"muster/lab"
	"muster/lab/labtest"
)

// TestFreeBSDHead has one head for all of its checks, since a boot takes minutes.
func TestFreeBSDHead(t *testing.T) {
	// The shared lab lends its sets and packages.
	shared := labtest.FreeBSDDir(t)
	options := lab.FreeBSD{Sets: filepath.Join(shared, "sets"), Packages: filepath.Join(shared, "packages"), MemoryMB: 1024}
	pkg := filepath.Join(os.Getenv("FREEBSD_SETS"), "pkg-static")
	if _, err := os.Stat(pkg); err != nil {
		t.Run("the guide", func(t *testing.T) { t.Skipf("needs FreeBSD's own pkg, which the release sets lack: %v", err) })
		checkFreeBSDHead(t, startReadyHead(t, options))
		return
	}
	l := labtest.Start(t, lab.Options{Empty: true})
	if err := l.StartBareFreeBSDHead(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	l.Shell = l.As("root")
	standInForTheInternet(t, l, pkg)
	followGuide(t, l)
	l = labtest.Attach(t, l.Lab)
	l.Sh(t, "muster user add "+lab.DemoUser)
	checkEveryService(t, l)
	checkFreeBSDHead(t, l)
	t.Run("the head comes back whole from a reboot", func(t *testing.T) { checkReboot(t, l) })
}

// startReadyHead does what `muster lab up --freebsd-head` does.
func startReadyHead(t *testing.T, options lab.FreeBSD) *labtest.Lab {
	options.HeadBinary = filepath.Join(t.TempDir(), "muster")
	_, err := command.RunWith(t.Context(), []string{"CGO_ENABLED=0", "GOOS=freebsd", "GOARCH=amd64"}, "go", "build", "-o", options.HeadBinary, "muster/cmd/muster")
	if err != nil {
		t.Fatal(err)
	}
	return labtest.Start(t, lab.Options{Nodes: 2, FreeBSD: options})
}

func checkFreeBSDHead(t *testing.T, l *labtest.Lab) {
	l.Is(t, "uname", "FreeBSD")
	l.Sh(t, "onallnodes -b 'uname; kenv boot.nfsroot.server'", "r01n[01-02]", "FreeBSD\n"+lab.HeadAddress)
	l.Sh(t, "service -e", "/rpcbind", "/nfsd", "/mountd", "/dnsmasq", "/munged", "/ntpd", "/sge_qmaster", "/gmond")

	t.Run("an MPI job runs across the nodes", func(t *testing.T) {
		const bin = "/usr/local/mpi/mpich/bin/"
		demo := l.As(lab.DemoUser)
		demo.Sh(t, "timeout 600 qsub -sync y -j y -o mpi.out -b y -pe mpi 4 "+bin+"mpiexec "+bin+"mpi-hello || { cat mpi.out; exit 1; }")
		out := demo.Sh(t, "cat mpi.out")
		for _, node := range l.Nodes {
			if strings.Count(out, " of 4 on "+node) != 2 {
				t.Errorf("want two ranks on %s:\n%s", node, out)
			}
		}
	})

	t.Run("qmaster denies a bare claim", func(t *testing.T) {
		l.As(lab.DemoUser).Fails(t, labtest.WithoutMunge("/var/db/sge/default/common", "qconf -sm"), "MUNGE")
		l.CheckNoCredentialChangesNothing(t, "/var/db/sge/default/common")
		l.As(lab.DemoUser).Fails(t, "cat /usr/local/etc/munge/munge.key", "Permission denied")
	})

	t.Run("only a manager stops the scheduler", func(t *testing.T) {
		// The scheduler leaves the list a moment after it is told to stop.
		l.As(lab.DemoUser).Sh(t, "qconf -kt scheduler || true; qconf -ks || true; qconf -kec 1 || true; sleep 5; qconf -secl", "must be manager", "1 scheduler")
		l.Sh(t, "qconf -kt scheduler", "terminated")
		l.Eventually(t, "qconf -secl || true", "no event clients")
		l.Eventually(t, "qconf -at scheduler", "scheduler has been started")
		l.Eventually(t, "qconf -secl", "1 scheduler")
	})

	t.Run("qrsh gives its command's status", func(t *testing.T) {
		l.As(lab.DemoUser).Is(t, `qrsh -now no 'uname; exit 7' </dev/null || echo $?`, "FreeBSD\n7")
	})

	t.Run("apply fixes a stopped daemon, and then changes nothing", func(t *testing.T) {
		l.Sh(t, "service dnsmasq stop; muster apply", "dnsmasq is not running")
		l.Sh(t, "muster apply", "nothing")
	})

	t.Run("cron makes the rounds", func(t *testing.T) { l.Eventually(t, "muster auto status", "the last round ran at") })

	t.Run("nodes take the time of a head that has no source of its own", func(t *testing.T) {
		l.On(l.Nodes[1]).Eventually(t, "ntpq -np", "*"+lab.HeadAddress)
		l.On(l.Nodes[0]).Sh(t, `service ntpd stop; right=$(date +%s); date $(date -v-1H +%Y%m%d%H%M.%S)
			service ntpdate start; test $(date +%s) -ge $right`, lab.HeadAddress+" s10")
	})

	t.Run("a removed node comes back by undo, and the history knows who was behind su", func(t *testing.T) {
		const node = "cat /usr/local/etc/muster/nodes.csv /var/db/muster/known_hosts"
		before := l.Sh(t, "pw groupmod wheel -m "+lab.DemoUser+"; "+node)
		l.As(lab.DemoUser).Sh(t, "su -l root -c 'muster node remove r01n02' </dev/null")
		l.Sh(t, "muster history | tail -n 1", " "+lab.DemoUser+" ", "removed r01n02")
		l.Sh(t, "muster undo; muster apply --check")
		l.Is(t, node, before)
		l.Sh(t, "muster run -c uname r01n02; qconf -se r01n02", "r01n02: FreeBSD")
	})

	t.Run("the secrets are off the exported file systems", func(t *testing.T) {
		l.Is(t, "df /var/db/muster/secrets/store /var/db/muster/nodeconf | awk 'NR > 1 { print $NF }'", "/\n/var/db/muster")
		l.Sh(t, "muster doctor | grep ' secrets '", "ok", "/var/db/muster.private/secrets is on no exported file system")
	})

	t.Run("NFS", func(t *testing.T) { checkFreeBSDHeadNFS(t, l, l.Nodes[0]) })

	t.Run("logs and mail", func(t *testing.T) {
		labtest.CheckHeadLogsAndMail(t, l.Try)
		l.CheckNodeLog(t, l.Nodes[0])
		l.CheckJobMail(t, lab.DemoUser, l.Nodes[0])
	})

	t.Run("an export that mountd would drop is refused", func(t *testing.T) {
		l.Sh(t, `cd /usr/local/etc/muster; cp cluster.toml /tmp; printf '[[mounts]]\npath = "/var/db/muster/aero"\n' >>cluster.toml`)
		l.Fails(t, "muster apply", "/var/db/muster/aero are on one file system")
		l.Fails(t, "grep aero /etc/exports")
		l.Sh(t, "cp /tmp/cluster.toml /usr/local/etc/muster; muster apply --force")
	})
}
