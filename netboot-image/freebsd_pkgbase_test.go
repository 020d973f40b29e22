package image_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"muster/lab/labtest"
)

// stockBasePackages copies $FREEBSD_SETS/pkgbase to /run/lab/pkgbase, if it is there.
// It is a repository of real base packages, with its key's fingerprint in keys/trusted.
func stockBasePackages(t *testing.T, l *labtest.Lab) (found bool) {
	source := filepath.Join(os.Getenv("FREEBSD_SETS"), "pkgbase")
	if _, err := os.Stat(filepath.Join(source, "data.pkg")); err != nil {
		return false
	}
	dir := filepath.Join(l.Dir, "pkgbase")
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	must(t, os.CopyFS(dir, os.DirFS(source)))
	return true
}

// checkBasePackageNode takes a node that runs an image of the minimal set.
func checkBasePackageNode(t *testing.T, l *labtest.Lab, name string) {
	node := l.On(name)
	node.Sh(t, "ls /usr/share/pkgbase", "FreeBSD-runtime.json", "FreeBSD-kernel-generic.json")
	node.Fails(t, "ls /usr/share/pkgbase/FreeBSD-set-base.json")

	// What the packages' scripts would have done.
	node.Is(t, "id -u operator; getent services ssh | awk '{ print $2 }'", "2\n22/tcp")
	node.Sh(t, `dir=$(mktemp -d); TRUSTDESTDIR=$dir/certs UNTRUSTDESTDIR=$dir/untrusted BUNDLE=$dir/cert.pem certctl rehash
		test -s $dir/cert.pem; for name in certs untrusted cert.pem; do diff -r $dir/$name /etc/ssl/$name; done; rm -r $dir`)

	// The first rank's mpiexec runs here, and starts the others on a node that was built from sets.
	const bin = "/usr/local/mpi/mpich/bin"
	slots := l.Sh(t, `qstat -f | awk '/@/ { split($3, n, "/"); sum += n[3] } END { print sum }'`)
	job := l.As("demo").Sh(t, fmt.Sprintf("cd; qsub -terse -N pkgbase -j y -b y -pe mpi %s -masterq all.q@%s %s/mpiexec %[3]s/mpi-hello 0", slots, name, bin))
	t.Cleanup(func() { _, _ = l.Try("qdel " + job) })
	for _, host := range l.Nodes {
		l.Eventually(t, "cat ~demo/pkgbase.o"+job, " of "+slots+" on "+host)
	}
	l.Eventually(t, "qstat -j "+job+" 2>&1 || true", "do not exist")
	l.Eventually(t, "qacct -j "+job+` | awk '$1 == "exit_status" { print "status", $2 }' | sort -u | xargs | sed 's/$/./'`, "status 0.")
}
