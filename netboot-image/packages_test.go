package image_test

import (
	"testing"

	fake "muster/netboot-image/imagetest"
)

// accountScript has the form that the ports tree gives to USERS and GROUPS.
const accountScript = `PW=/usr/sbin/pw
if ! ${PW} groupshow grid >/dev/null 2>&1; then
  echo "Creating group 'grid' with gid '103'"
  ${PW} groupadd grid -g 103
fi
if ! ${PW} usershow grid >/dev/null 2>&1; then
  ${PW} useradd grid -u 103 -g 103  -c "Grid -x; 100%25" \
    -d /var/db/grid -s /usr/sbin/nologin || exit $?
fi
${PW} groupmod operator -m grid
# pw useradd commented -u 104
`

func stockPackages(t *testing.T, packages ...fake.Package) workshop {
	w := newWorkshop(t)
	for _, p := range packages {
		must(t, p.Write(w.path("Pkg/All")))
	}
	return w
}

func needs(name string) map[string]struct{} { return map[string]struct{}{name: {}} }

func TestPackagesBringDependenciesAndAccounts(t *testing.T) {
	r := stockPackages(t,
		fake.Package{Name: "grid", Version: "8.1_2", ABI: "FreeBSD:15:amd64", Deps: needs("lib"), Users: []string{"grid", "unscripted"},
			Scripts: map[string]string{"pre-install": accountScript},
			Entries: []fake.Entry{
				fake.File("/usr/local/bin/grid", 0o4755, "grid").Owned("grid", 0, "grid", 0),
				fake.HardLink("/usr/local/bin/grid2", "/usr/local/bin/grid", 0o4755).Owned("grid", 0, "grid", 0),
				fake.File("/usr/local/etc/grid.conf.sample", 0o640, "sample").Owned("root", 0, "grid", 0),
				fake.Symlink("/usr/local/etc/ssl/cert.pem", "../../share/certs/ca.crt"),
				fake.Directory("/var/spool/grid/", 0o750).Owned("grid", 0, "grid", 0),
			}},
		fake.Package{Name: "lib", Version: "1", Entries: []fake.Entry{fake.File("/usr/local/lib/lib.so", 0o644, "lib")}},
		fake.Package{Name: "lib-extras", Version: "1", Entries: []fake.Entry{fake.File("/usr/local/extra", 0o644, "")}},
	).build("a", "NANO_PACKAGE_LIST=grid")

	r.holds("usr/local/lib/lib.so", "lib")
	r.lacks("usr/local/extra")
	r.lacks("+MANIFEST")
	r.holds("etc/master.passwd", "\ngrid:*:103:103::0:0:Grid -x; 100%:/var/db/grid:/usr/sbin/nologin\nunscripted:*:999:999:")
	r.holds("etc/group", "operator:*:5:root,grid\ngrid:*:103:\n")
	r.has("etc/master.passwd", "0600 0:0")
	r.has("usr/local/bin/grid", "4755 103:103 2")
	r.has("var/spool/grid", "0750 103:103")
	r.has("var/db/grid", "0755 103:103")
	r.has("etc/local/grid.conf", "0640 0:103")
	r.links("etc/local/ssl/cert.pem", "/usr/local/share/certs/ca.crt")
	r.holds("var/db/pkg/manifests/0002-grid.json", `"version":"8.1_2"`)
}

func TestBadPackagesAreRefused(t *testing.T) {
	same := []fake.Entry{fake.File("/usr/local/bin/same", 0o755, "")}
	w := stockPackages(t,
		fake.Package{Name: "orphan", Version: "1", Deps: needs("absent")},
		fake.Package{Name: "old", Version: "1", ABI: "FreeBSD:14:amd64"},
		fake.Package{Name: "twin", Version: "1"}, fake.Package{Name: "twin", Version: "2"},
		fake.Package{Name: "left", Version: "1", Entries: same}, fake.Package{Name: "right", Version: "1", Entries: same},
		fake.Package{Name: "thief", Version: "1", Scripts: map[string]string{"pre-install": "pw user add -n thief -u 0"}},
		fake.Package{Name: "climber", Version: "1", Entries: []fake.Entry{fake.File("/../../x", 0o644, "")}},
	)
	w.write("Pkg/All/junk-1.pkg", 0o644, "<html>Not Found</html>")
	for list, words := range map[string]string{
		"orphan":     "orphan needs the package absent",
		"typo":       "NANO_PACKAGE_LIST needs the package typo",
		"old-*":      "is for FreeBSD:14:amd64, and the sets are FreeBSD 15.1-RELEASE",
		"twin":       "two versions of twin",
		"left right": "left and right both install /usr/local/bin/same",
		"thief":      "account thief wants the number 0, which root has",
		"climber":    "leads out of the image",
		"junk":       "junk-1.pkg: ",
	} {
		w.refuses("NANO_PACKAGE_LIST='"+list+"'", words)
	}
}
