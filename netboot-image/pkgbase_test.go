package image_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	image "muster/netboot-image"
	fake "muster/netboot-image/imagetest"
)

// baseWorkshop builds from the signed repository "base" in place of sets.
type baseWorkshop struct {
	workshop
	key *fake.Key
}

func newBaseWorkshop(t *testing.T) baseWorkshop {
	w := baseWorkshop{newWorkshop(t), fake.NewKey()}
	w.pkgbase, w.keys = w.path("base"), w.path("keys")
	must(t, w.key.WriteFingerprint(w.path("keys/trusted")))
	return w
}

func (w baseWorkshop) publish(dir string, packages ...fake.Package) (digest string) {
	w.t.Helper()
	catalog, err := fake.WriteRepository(w.path(dir), w.key, packages...)
	must(w.t, err)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(catalog)))
}

func TestBasePackagesMakeAnImage(t *testing.T) {
	w := newBaseWorkshop(t)
	digest := w.publish("base", append(fake.BasePackages("15.1"),
		fake.Package{Name: "FreeBSD-at", Version: "15.1", Scripts: map[string]string{"post-install": "kldxref /boot/kernel"}, Entries: []fake.Entry{
			fake.File("/usr/bin/at", 0o4555, "at").Owned("operator", 1001, "operator", 1001),
			fake.File("/etc/mail/access.sample", 0o644, ""),
		}},
		fake.Package{Name: "FreeBSD-ssh", Version: "15.1", Entries: []fake.Entry{fake.File("/usr/sbin/sshd", 0o555, "sshd")}},
		fake.Package{Name: "FreeBSD-games", Version: "15.1", Entries: []fake.Entry{fake.File("/usr/bin/fortune", 0o555, "")}},
	)...)
	w.write("image.conf", 0o644, "NANO_SETS='minimal kernel at'")
	var progress strings.Builder
	recipe := w.recipe("a")
	recipe.Progress = &progress
	must(t, w.store.Build(t.Context(), recipe))
	if got := progress.String(); strings.Count(got, "warning") != 1 || !strings.Contains(got, `FreeBSD-at has an install script that was not run: "kldxref`) {
		t.Errorf("the progress is %q", got)
	}
	r := root{t, w.path("images/a/root")}
	r.has("usr/bin/at", "4555 2:5")
	r.holds("usr/sbin/sshd", "sshd")
	r.holds("etc/master.passwd", "root:*:0:0:")
	r.holds("usr/share/pkgbase/FreeBSD-at.json", `"version":"15.1"`)
	r.lacks("usr/bin/fortune")
	r.lacks("etc/mail/access")
	r.lacks("../omitted-libraries")

	built, err := w.store.Get("a")
	must(t, err)
	at, err := os.ReadFile(w.path("base/All/FreeBSD-at-15.1.pkg"))
	must(t, err)
	for _, want := range []image.Input{
		{Kind: "catalogue", Name: w.path("base"), SHA256: digest},
		{Kind: "key", Name: w.path("base"), SHA256: w.key.Fingerprint()},
		{Kind: "base-package", Name: "FreeBSD-at-15.1", SHA256: fmt.Sprintf("%x", sha256.Sum256(at))},
	} {
		if !slices.Contains(built.Inputs, want) {
			t.Errorf("the record lacks %v: %v", want, built.Inputs)
		}
	}
	w.build("b", "NANO_SETS='minimal kernel at'")
	if differences, err := w.store.Diff("a", "b"); len(differences) > 0 || err != nil {
		t.Errorf("the same inputs gave %v (%v)", differences, err)
	}
}

func TestDiffShowsWhatAPatchChanged(t *testing.T) {
	w := newBaseWorkshop(t)
	unpatched := fake.BasePackages("15.1", fake.File("/bin/sh", 0o555, "with a hole"))
	w.publish("base", unpatched...)
	w.build("a", "")
	w.publish("base", fake.BasePackages("15.1p1", fake.File("/bin/sh", 0o555, "patched"))...)
	w.build("b", "")
	differences, err := w.store.Diff("a", "b")
	want := "[changed base-package FreeBSD-runtime: 15.1 to 15.1p1 changed catalogue " + w.path("base") + ": content " +
		"changed /bin/freebsd-version: content changed /bin/sh: content changed /usr/share/pkgbase/FreeBSD-runtime.json: content]"
	if got := fmt.Sprint(differences); got != want || err != nil {
		t.Errorf("got  %s (%v)\nwant %s", got, err, want)
	}
	if patched, _ := w.store.Get("b"); patched.Version != "15.1-RELEASE-p1" {
		t.Errorf("the patched image is %q", patched.Version)
	}

	w.publish("base", unpatched...)
	wantError(t, w.try("c", ""), "is stale: it has FreeBSD-runtime-15.1, and one that was accepted before had 15.1p1")
	recipe := w.recipe("c")
	recipe.AllowStale = true
	must(t, w.store.Build(t.Context(), recipe))
	if differences, err := w.store.Diff("a", "c"); len(differences) > 0 || err != nil {
		t.Errorf("the old catalogue gave %v (%v)", differences, err)
	}
}

func TestBadBaseRepositoriesLeaveNoImage(t *testing.T) {
	w := newBaseWorkshop(t)
	w.refuses("", "--pkgbase: ")
	w.publish("base", append(fake.BasePackages("15.1"), fake.Package{Name: "FreeBSD-libelf", Version: "15.1", Provides: []string{"libelf.so.2"}})...)
	w.keys = ""
	w.refuses("", "is not signed by a trusted key")
	w.refuses("NANO_PKGBASE_KEYS=keys NANO_SETS='base lib32'", "NANO_SETS names lib32")
	w.keys = w.path("keys")
	wantError(t, w.try("bad", "NANO_PKGBASE_KEYS=absent NANO_SETS=kernel"), "NANO_SETS needs base or minimal")

	w.publish("Pkg", fake.Package{Name: "grid", Version: "1", Needs: []string{"libelf.so.2"}})
	const config = "NANO_PACKAGE_LIST=grid NANO_PACKAGE_KEYS=keys "
	wantError(t, w.try("bad", config), "grid needs libelf.so.2; add the base package FreeBSD-libelf to NANO_SETS")
	w.build("good", config+"NANO_SETS='base kernel libelf'").holds("var/db/pkg/manifests/0001-grid.json", "grid")
	w.write("Pkg/All/grid-1.pkg", 0o644, "forged")
	wantError(t, w.try("bad", config), "grid-1.pkg does not match its checksum")
}
