package image_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	image "muster/netboot-image"
	"muster/netboot-image/imagetest"
)

func (w workshop) wantDifferences(got []image.Difference, err error, want ...string) {
	w.t.Helper()
	must(w.t, err)
	var lines []string
	for _, d := range got {
		lines = append(lines, strings.TrimSpace(d.Change+" "+d.Subject+" "+d.Detail))
	}
	if strings.Join(lines, "\n") != strings.Join(want, "\n") {
		w.t.Errorf("got differences %q, want %q", lines, want)
	}
}

func TestTheSameInputsGiveTheSameImage(t *testing.T) {
	w := newWorkshop(t)
	w.write("Files/etc/motd", 0o644, "hello")
	pack := func() string {
		r := w.build("a", "customize_cmd cust_install_files cust_comconsole")
		listing, err := exec.Command("bsdtar", "-cf", "-", "--format", "mtree", "--options", "sha256", "-C", r.dir, ".").Output()
		must(t, err)
		return string(listing)
	}
	first := pack()
	must(t, w.store.Remove("a"))
	if second := pack(); first != second {
		t.Errorf("two builds differ:\n%s\n%s", first, second)
	}
}

func TestDiffShowsInputsAndFiles(t *testing.T) {
	w := newWorkshop(t)
	w.build("a", "")
	w.build("twin", "")
	w.build("b", "customize_cmd cust_allow_ssh_root")
	got, err := w.store.Diff("a", "twin")
	w.wantDifferences(got, err)
	got, err = w.store.Diff("a", "b")
	w.wantDifferences(got, err, "changed config image.conf content", "added customization cust_allow_ssh_root", "changed /etc/ssh/sshd_config content")

	images, err := w.store.List()
	must(t, err)
	if len(images) != 3 || images[0].Version != "15.1-RELEASE" || images[0].Digest != images[2].Digest || images[0].Digest == images[1].Digest {
		t.Errorf("the images are %+v", images)
	}
}

func TestHandEditsShowAndMountPointsDoNot(t *testing.T) {
	w := newWorkshop(t)
	r := w.build("a", "")
	must(t, w.store.MakeMountPoints([]string{"/home", "/data/big project", "/usr/local/etc/x"}))
	r.has("data/big project", "0755 0:0")
	must(t, os.Remove(r.path("etc/local/x")))
	got, err := w.store.Changes("a")
	w.wantDifferences(got, err)

	must(t, os.WriteFile(r.path("sbin/init"), []byte("tini"), 0))
	must(t, os.WriteFile(r.path("data/a \"new\"\nfile"), nil, 0o644))
	must(t, os.Chmod(r.path("tmp"), 0o755))
	must(t, os.Chown(r.path("etc/group"), 7, 0))
	must(t, os.Remove(r.path("etc/ttys")))
	got, err = w.store.Changes("a")
	w.wantDifferences(got, err, "added /data/a \"new\"\nfile", "changed /etc/group owner 0:0 to 7:0",
		"removed /etc/ttys", "changed /sbin/init content", "changed /tmp mode 1777 to 0755")
}

func TestAnImageIsNeverRebuiltInPlace(t *testing.T) {
	w := newWorkshop(t)
	w.build("a", "")
	wantError(t, w.try("a", ""), "the image a exists")
	wantError(t, w.store.Remove("b"), `there is no image "b"`)
	wantError(t, w.store.Remove(".."), "cannot name an image")
}

func TestAKilledBuildLeavesAWholeImageOrNone(t *testing.T) {
	w := newWorkshop(t)
	started := time.Now()
	w.build("whole", "")
	duration := time.Since(started)
	self, err := os.Executable()
	must(t, err)

	random := rand.New(rand.NewPCG(1, 2))
	for i := range 12 {
		name := fmt.Sprint("killed", i)
		build := exec.Command(self, "build", w.dir, name)
		must(t, build.Start())
		time.Sleep(time.Duration(random.Float64() * 1.2 * float64(duration)))
		_ = build.Process.Kill()
		_ = build.Wait()
		if _, err := os.Stat(filepath.Join(w.store.Dir, name)); err == nil {
			got, err := w.store.Diff("whole", name)
			w.wantDifferences(got, err)
		}
	}

	// A killed build's script runs on for a moment, and keeps its directory till then.
	for i, deadline := 0, time.Now().Add(time.Minute); ; i++ {
		w.build(fmt.Sprint("after", i), "")
		left, _ := filepath.Glob(filepath.Join(w.store.Dir, ".work-*"))
		if len(left) == 0 {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("later builds did not clear away %v", left)
		}
	}
}

func TestAFullDiskLeavesNoImage(t *testing.T) {
	if exec.Command("unshare", "--mount", "true").Run() != nil {
		t.Skip("needs a Linux mount namespace, for a small file system")
	}
	w := newWorkshop(t, imagetest.File("./large", 0o644, strings.Repeat("x", 2<<20)))
	self, err := os.Executable()
	must(t, err)
	const script = `mkdir "$1/images" && mount -t tmpfs -o size=1m tmpfs "$1/images" && ! "$0" build "$1" a && ls -A "$1/images"`
	out, err := exec.Command("unshare", "--mount", "sh", "-c", script, self, w.dir).CombinedOutput()
	must(t, err)
	if text := string(out); !strings.Contains(text, "disk is full") || strings.Contains(text, "\na\n") || strings.Contains(text, "\n.work-") {
		t.Errorf("a build on a full disk says and leaves:\n%s", text)
	}
}
