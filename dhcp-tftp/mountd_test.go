package dhcptftp

import (
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"muster/internal/platform"
	"muster/internal/state"
	"muster/racks"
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

func freeBSDSite(mounts ...racks.Mount) *racks.Site {
	site := &racks.Site{Dir: "/srv/site", Platform: platform.ByName["freebsd"], State: state.Layout{Dir: "/srv/db/muster", Private: "/srv/keys/muster"}}
	site.Network.CIDR, site.Services.NFS, site.Mounts = netip.MustParsePrefix("10.5.0.0/16"), true, mounts
	return site
}

func TestFileSystemsInsideAnExportAreExportedLikeIt(t *testing.T) {
	site := freeBSDSite(racks.Mount{Path: "/home"}, racks.Mount{Path: "/home/apps", ReadOnly: true}, racks.Mount{Path: "/srv"})
	mounted := []string{
		"/", "/home", "/home/ada", "/home/ada/old #1", "/home/apps", "/home/apps/gcc", "/homework",
		"/srv/site", "/srv/db", "/srv/db/muster/images/x", "/srv/keys",
	}
	const want = `/home/ada -network 10.5.0.0/16
/home/ada/old\040\0431 -network 10.5.0.0/16
/home/apps/gcc -ro -network 10.5.0.0/16
`
	if got := string(exportLines(innerExports(site, exportsOf(site), mounted))); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAnotherNFSv4RootIsRefused(t *testing.T) {
	for _, c := range []struct{ exports, options, want string }{
		{"# V4: /tank\nV4: / -network 192.0.2.0/24\n", "", ""},
		{"/tank\n V4:/tank\n", "", "exports:2: the root of NFSv4 is /tank"},
		{"V4: /tank\n", "nfsv3", ""},
	} {
		site := freeBSDSite(racks.Mount{Path: "/home", Options: c.options})
		site.Platform.NFS.Config = filepath.Join(t.TempDir(), "exports")
		if err := os.WriteFile(site.Platform.NFS.Config, []byte(c.exports), 0o644); err != nil {
			t.Fatal(err)
		}
		if err := CheckNFSv4Root(site); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}
