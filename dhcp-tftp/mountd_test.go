package dhcptftp

import (
	"strings"
	"testing"
)

func TestMountdExportsEachFileSystemOnce(t *testing.T) {
	// /dev is a file system of its own on Linux and on FreeBSD.
	for lines, want := range map[string]string{
		"HERE/images HERE/nodeconf -ro\n/dev -network N\n": "",
		"HERE/nodeconf -ro\nHERE/home -network N\n":        "HERE/nodeconf and HERE/home are on one file system",
		"/dev/images HERE/nodeconf -ro\n":                  "/dev/images and HERE/nodeconf must be on one file system",
	} {
		place := strings.NewReplacer("HERE", t.TempDir())
		err := checkMountdExports([]byte(place.Replace(lines)))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), place.Replace(want)) {
			t.Errorf("%q gave %v, want %q", lines, err, want)
		}
	}
}
