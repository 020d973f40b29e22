package image_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	image "muster/netboot-image"
	"muster/netboot-image/imagetest"
)

// The test binary stands in for muster when the builder calls back, and when a
// test needs a build that it can kill.
func TestMain(m *testing.M) {
	var err error
	switch args := os.Args[1:]; {
	case len(args) > 0 && args[0] == "tool":
		err = image.RunTool(context.Background(), args[1:], os.Stdout, os.Stderr)
	case len(args) > 0 && args[0] == "build":
		w := workshopIn(nil, args[1])
		err = w.store.Build(context.Background(), w.recipe(args[2]))
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// workshop is a directory with sets, a config and a store.
type workshop struct {
	t     *testing.T
	dir   string
	store image.Store
	// With these, images are built from base packages.
	pkgbase, keys string
}

func workshopIn(t *testing.T, dir string) workshop {
	return workshop{t: t, dir: dir, store: image.Store{Dir: filepath.Join(dir, "images")}}
}

func newWorkshop(t *testing.T, extra ...imagetest.Entry) workshop {
	t.Helper()
	if testing.Short() {
		t.Skip("-short: builds an image, as root")
	}
	if os.Geteuid() != 0 {
		t.Skip("building an image needs root")
	}
	if _, err := exec.LookPath("bsdtar"); err != nil {
		t.Skip("building an image needs bsdtar")
	}
	w := workshopIn(t, filepath.Join(t.TempDir(), "a site's directory"))
	must(t, imagetest.WriteSets(w.path("sets"), extra...))
	w.write("image.conf", 0o644, "")
	return w
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func (w workshop) path(name string) string { return filepath.Join(w.dir, name) }

func (w workshop) write(name string, mode os.FileMode, content string) {
	w.t.Helper()
	must(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	must(w.t, os.WriteFile(w.path(name), []byte(content), mode))
	must(w.t, os.Chmod(w.path(name), mode))
}

func (w workshop) recipe(name string) image.Recipe {
	self, _ := os.Executable()
	return image.Recipe{Name: name, SetsDir: w.path("sets"), Pkgbase: w.pkgbase, Keys: w.keys,
		Config: w.path("image.conf"), Tool: []string{self, "tool"}, Progress: io.Discard}
}

func (w workshop) try(name, config string) error {
	w.write("image.conf", 0o644, config)
	return w.store.Build(w.t.Context(), w.recipe(name))
}

func (w workshop) build(name, config string) root {
	w.t.Helper()
	must(w.t, w.try(name, config))
	dir, err := w.store.Path(name)
	must(w.t, err)
	return root{w.t, dir}
}

// refuses checks that a build fails with the given words and leaves only logs.
func (w workshop) refuses(config, words string) {
	w.t.Helper()
	wantError(w.t, w.try("bad", config), words)
	entries, _ := os.ReadDir(w.store.Dir)
	for _, entry := range entries {
		if entry.Name() != ".lock" && entry.Name() != ".failed-bad" {
			w.t.Errorf("a failed build left %s", entry.Name())
		}
	}
}

// root is a built image's root.
type root struct {
	t   *testing.T
	dir string
}

func (r root) path(name string) string { return filepath.Join(r.dir, name) }

func (r root) holds(name, text string) {
	r.t.Helper()
	if content, err := os.ReadFile(r.path(name)); err != nil || !strings.Contains(string(content), text) {
		r.t.Errorf("%s holds %q (%v), want %q in it", name, content, err, text)
	}
}

func (r root) lacks(name string) {
	r.t.Helper()
	if _, err := os.Lstat(r.path(name)); err == nil {
		r.t.Errorf("the image has %s", name)
	}
}

// has checks a file's "MODE UID:GID LINKS".
func (r root) has(name, want string) {
	r.t.Helper()
	var stat syscall.Stat_t
	must(r.t, syscall.Lstat(r.path(name), &stat))
	if got := fmt.Sprintf("%04o %d:%d %d", stat.Mode&0o7777, stat.Uid, stat.Gid, stat.Nlink); !strings.HasPrefix(got+" ", want+" ") {
		r.t.Errorf("%s is %s, want %s", name, got, want)
	}
}

func (r root) links(name, want string) {
	r.t.Helper()
	if got, err := os.Readlink(r.path(name)); got != want {
		r.t.Errorf("%s points at %q (%v), want %q", name, got, err, want)
	}
}
