package labtest

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"

	"muster/lab"
)

// FreeBSD gives the shared lab of FreeBSD nodes that $MUSTER_FREEBSD_LAB names,
// and skips the test if there is none. The test has the lab to itself until it
// ends, and must leave the nodes running the lab's image.
func FreeBSD(t *testing.T) *Lab {
	t.Helper()
	return takeTurn(t, FreeBSDDir(t))
}

// FreeBSDHead is FreeBSD for the lab that $MUSTER_LONG_LAB names, whose head is FreeBSD too.
// The test must also leave the site as it found it, and every daemon running.
func FreeBSDHead(t *testing.T) *Lab {
	t.Helper()
	return takeTurn(t, Long(t))
}

// Long skips a test that takes too long for `make test`, unless `make test-long` runs it. It gives the shared lab's directory.
func Long(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("MUSTER_LONG_LAB")
	if dir == "" || testing.Short() {
		t.Skip("takes long: `make test-long` runs it")
	}
	return dir
}

func takeTurn(t *testing.T, dir string) *Lab {
	t.Helper()
	turn := flock.New(filepath.Join(dir, "test.lock"))
	if err := turn.Lock(); err != nil {
		t.Fatalf("the shared lab: %v", err)
	}
	t.Cleanup(func() { _ = turn.Close() })
	return Attach(t, lab.Lab{Dir: dir})
}

// FreeBSDDir is FreeBSD for a test that only reads the lab's files, and so need not wait its turn.
func FreeBSDDir(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("-short: needs FreeBSD under QEMU")
	}
	dir := os.Getenv("MUSTER_FREEBSD_LAB")
	if dir == "" {
		t.Skip("needs the lab of FreeBSD nodes that `make test-freebsd` brings up")
	}
	return dir
}

// PowerCycle cuts the power of the lab's nth nodes, counted from 1, and waits until they are ready again.
func (l *Lab) PowerCycle(t *testing.T, numbers ...int) {
	t.Helper()
	var nodes []string
	for _, n := range numbers {
		id := lab.MachineID(lab.NodeMAC(n))
		l.Outer().Sh(t, "machine off "+id+"; machine on "+id)
		nodes = append(nodes, l.Nodes[n-1])
	}
	// Cleanups call this too, when the test's context has ended.
	if err := l.AwaitNodes(context.WithoutCancel(t.Context()), nodes...); err != nil {
		t.Fatal(err)
	}
}
