package audit_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab/labtest"
)

func TestFreeBSDPkgReadsTheImage(t *testing.T) {
	lab := labtest.FreeBSD(t)
	program, err := os.Open(filepath.Join(os.Getenv("FREEBSD_SETS"), "pkg-static"))
	if err != nil {
		t.Skipf("needs FreeBSD's pkg beside the sets: %v", err)
	}
	defer func() { _ = program.Close() }()
	name := lab.Nodes[0]
	node := lab.On(name)
	// The lab's image has no pkg, and a read-only root.
	const dir = "/var/tmp/pkg-test"
	lab.Sh(t, "mkdir "+dir)
	node.Sh(t, "mkdir "+dir)
	t.Cleanup(func() {
		lab.Sh(t, "rm -r "+dir)
		node.Sh(t, "rm -r "+dir)
	})
	upload := lab.OnHead(t.Context(), "root", "ssh", name, "cat >"+dir+"/pkg; chmod 755 "+dir+"/pkg")
	upload.Stdin = program
	must(t, upload.Run())

	node.Sh(t, "pkgdb_pkg="+dir+"/pkg /etc/rc.d/pkgdb start")
	node.Eventually(t, "cat /var/log/pkgdb.log; ls /var/db/pkg/local.sqlite; "+dir+"/pkg info", "gridengine-8.1.9")
	node.Sh(t, dir+"/pkg check -sda")

	// Each is affected up to a version that it is below, so that both programs must name all three with their versions.
	text := "<vuxml>"
	for _, affected := range []string{"FreeBSD", "FreeBSD-kernel", "gridengine"} {
		text += strings.NewReplacer("<vuxml>", "", "</vuxml>", "").Replace(vuxmlOf(daysAgo(1), affected, "99"))
	}
	write := "echo " + shellescape.Quote(text+"</vuxml>") + " >" + dir + "/vuln.xml"
	lab.Sh(t, write)
	node.Sh(t, write)
	want := node.Sh(t, `level() { freebsd-version $1 | sed 's/-RELEASE//; s/-p/_/'; }
audit() { ! `+dir+`/pkg audit -qf `+dir+`/vuln.xml "$@"; }
audit FreeBSD-$(level -u); audit FreeBSD-kernel-$(level -k); audit`)
	report := lab.Fails(t, "muster image audit --vuxml "+dir+"/vuln.xml", "has 3 known holes; runs on "+name[:4])
	if holes := strings.Fields(want); len(holes) != 3 {
		t.Fatalf("pkg found %q", want)
	}
	for hole := range strings.FieldsSeq(want) {
		if !strings.Contains(report, "  "+hole+": ") {
			t.Errorf("pkg finds %s, and muster:\n%s", hole, report)
		}
	}
}
