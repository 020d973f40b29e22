package image_test

import (
	"archive/tar"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	fake "muster/netboot-image/imagetest"
)

func TestOwnersModesAndLinksSurvive(t *testing.T) {
	r := newWorkshop(t,
		fake.File("./sbin/shutdown", 0o4554, "shutdown").Owned("root", 0, "operator", 5),
		fake.HardLink("./sbin/poweroff", "./sbin/shutdown", 0o4554).Owned("root", 0, "operator", 5),
		fake.File("./bin/by-name", 0o2555, "").Owned("operator", 0, "operator", 0),
		fake.File("./bin/by-number", 0o555, "").Owned("operator", 66, "operator", 68),
		fake.File("./usr/share/Főtanúsítvány.pem", 0o444, "certificate"),
		fake.Symlink("./etc/termcap", "/usr/share/misc/termcap"),
	).build("a", "")
	r.has("sbin/poweroff", "4554 0:5 2")
	r.has("bin/by-name", "2555 2:5")
	r.has("bin/by-number", "0555 66:68")
	r.has("tmp", "1777 0:0")
	r.has(".", "0755 0:0")
	r.holds("usr/share/Főtanúsítvány.pem", "certificate")
	r.links("etc/termcap", "/usr/share/misc/termcap")
}

func TestAnImageIsReadyToBoot(t *testing.T) {
	r := newWorkshop(t, fake.File("./etc/hostid", 0o644, "same for all")).build("v1", "")
	r.holds("etc/master.passwd", "root:*:0:0:")
	r.holds("boot/defaults/loader.conf", `kern.racct.enable="1"`)
	r.has("usr/libexec/muster/fetch-settings", "0555 0:0")
	r.has("usr/aero", "0755 0:0")
	r.links("usr/local/etc", "../../etc/local")
	r.lacks("etc/hostid")
	r.holds("etc/login.conf.db", "db")
	name, err := exec.Command("bsdtar", "-xOf", r.path("conf/etc.tar.gz"), "etc/muster-image").Output()
	if string(name) != "v1\n" {
		t.Errorf("the archive of /etc names the image %q (%v)", name, err)
	}
}

func TestStockCustomizations(t *testing.T) {
	w := newWorkshop(t)
	w.write("Files/usr/local/bin/tool", 0o775, "tool")
	w.write("Files/usr/local/etc/tool.conf", 0o640, "setting")
	w.write("Files/etc/login.conf", 0o644, "changed")
	w.write("Files/.git/HEAD", 0o644, "")
	w.write("owners", 0o644, "#mtree\n./usr/local/etc/tool.conf type=file uname=root gname=operator mode=0440\n")
	must(t, os.Chown(w.path("Files/usr/local/bin/tool"), 1000, 1000))
	must(t, os.Chmod(w.path("Files/etc"), 0o700))
	defer syscall.Umask(syscall.Umask(0o077))

	r := w.build("a", `NANO_BOOT2CFG="-h -S9600"; NANO_CUST_FILES_MTREE=owners; NANO_NAME=other; FlashDevice sandisk 4g
		customize_cmd cust_comconsole cust_allow_ssh_root cust_install_files cust_linux`)
	r.holds("boot/defaults/loader.conf", `comconsole_speed="9600"`)
	r.holds("etc/ttys", "xterm\tonifexists secure\nttyv1\t\"getty Pc\"\txterm\toff secure\nttyu0\t\"getty 3wire\"\tvt100\tonifconsole secure")
	r.holds("etc/ssh/sshd_config", "PermitRootLogin yes")
	r.holds("etc/defaults/vendor.conf", `linux_enable="YES"`)
	r.holds("etc/muster-image", "a\n")
	r.has("usr/local/bin/tool", "0775 0:0")
	r.has("etc/local/tool.conf", "0440 0:5")
	r.has("etc", "0755 0:0")
	r.lacks(".git")
	r.lacks("etc/login.conf.db")
}

func TestStagesRunInOrder(t *testing.T) {
	w := newWorkshop(t)
	w.write("image.conf", 0o644, `first() { echo first | tgt_append order; }; last() { echo last | tgt_append order; }
		late_customize_cmd last; customize_cmd first`)
	var progress strings.Builder
	recipe := w.recipe("a")
	recipe.Progress = &progress
	recipe.Stages = map[string]fs.FS{"part": fstest.MapFS{"install.sh": {Data: []byte(`echo part >>"$1/order"; echo noted`)}}}
	must(t, w.store.Build(t.Context(), recipe))
	r := root{t, w.path("images/a")}
	r.holds("root/order", "part\nfirst\nlast\n")
	r.holds("log/04-install_extras", "noted")
	if !strings.Contains(progress.String(), "s  install_sets\n") {
		t.Errorf("progress is %q", progress.String())
	}
}

func TestBadConfigsLeaveNoImage(t *testing.T) {
	w := newWorkshop(t)
	w.refuses("customize_cmd cust_typo", "the build of bad stopped")
	w.refuses("f() { echo the reason; false; true; }; late_customize_cmd f", "failed in f (exit status 1):\nthe reason")
	w.refuses("exit 0", "the config called exit")
	w.refuses("NANO_SETS='base lib32'", "has no lib32.txz")
	w.refuses("customize_cmd cust_install_files", "there is no directory ./Files")
	w.refuses("NANO_SETS=base\r\n", "Windows line endings")
	w.refuses("\ufeffNANO_SETS=base\n", "byte-order mark")
	w.refuses(`f() { tgt_edit etc/master.passwd 's/^root:./root:$6$salt$0123456789/'; }; customize_cmd f`, "a password hash for root")
	wantError(t, w.try("../up", ""), "cannot name an image")
}

func TestSetsMustMatchTheManifest(t *testing.T) {
	w := newWorkshop(t)
	w.write("sets/kernel.txz", 0o644, "cut short")
	w.refuses("", "kernel.txz does not match its SHA-256 checksum in MANIFEST")
	w.write("sets/MANIFEST", 0o644, "")
	w.refuses("", "does not list base.txz")
	must(t, os.Remove(w.path("sets/MANIFEST")))
	w.refuses("", "has no MANIFEST")
}

func TestArchivesCannotWriteOutsideTheImage(t *testing.T) {
	outside := root{t, t.TempDir()}
	must(t, os.WriteFile(outside.path("file"), []byte("untouched"), 0o644))
	climb := strings.Repeat("../", 20) + outside.dir[1:]
	for name, entries := range map[string][]fake.Entry{
		"dot-dot":                      {fake.File(climb+"/file", 0o644, "x")},
		"absolute name":                {fake.File(outside.path("file"), 0o644, "x")},
		"through a link":               {fake.Symlink("out", outside.dir), fake.File("out/file", 0o644, "x")},
		"hard link":                    {fake.HardLink("etc/defaults/vendor.conf", outside.path("file"), 0o644)},
		"link that the builder writes": {fake.Symlink("etc/muster-image", outside.path("file"))},
		"link in place of a directory": {fake.Symlink("conf", climb)},
		"chain of links":               {fake.Symlink("a/b/c/d/e/f/g/h/i/top", "/"), fake.Symlink("conf", "a/b/c/d/e/f/g/h/i/top/../../../../../../../.."+outside.dir)},
		"hard link to a link":          {fake.Symlink("a/b/c/d/e/f/g/h/i/j/out", outside.dir), fake.HardLink("conf", "a/b/c/d/e/f/g/h/i/j/out", 0o755)},
	} {
		t.Run(name, func(t *testing.T) {
			_ = newWorkshop(t, entries...).try("a", "") // it may be refused, or confined
			content, _ := os.ReadFile(outside.path("file"))
			if files, _ := os.ReadDir(outside.dir); string(content) != "untouched" || len(files) != 1 {
				t.Errorf("outside the image are %v, and the file holds %q", files, content)
			}
		})
	}
	newWorkshop(t, fake.Entry{Header: tar.Header{Name: "etc/fstab", Typeflag: tar.TypeFifo}}).refuses("", "a device or a pipe")
}

func TestCustomizationsStayInsideTheImage(t *testing.T) {
	r := newWorkshop(t, fake.Symlink("etc/aliases", "/etc/mail/aliases"), fake.Directory("etc/mail", 0o755)).
		build("a", "f() { echo 'root: admin' | tgt_append etc/aliases; }; customize_cmd f")
	r.holds("etc/mail/aliases", "root: admin")
}

func TestOnlyPlainServicesMayBeSkippedAtBoot(t *testing.T) {
	script := func(name, body string) fake.Entry {
		return fake.File("etc/rc.d/"+name, 0o555, "name=\""+name+"\"\n"+body+"\nrun_rc_command \"$1\"\n")
	}
	r := newWorkshop(t,
		script("plain", `rcvar="${name}_enable"`),
		script("always", ""),
		script("computed", "rcvar=computed_enable\ncomputed_enable=YES"),
		script("twice", "rcvar=one_enable\nrun_rc_command \"$1\"\nrcvar=two_enable"),
	).build("a", "")
	list, err := os.ReadFile(r.path("usr/libexec/muster/rc-switches"))
	if want := "/etc/rc.d/pkgdb pkgdb pkgdb_enable\n/etc/rc.d/plain plain plain_enable\n"; string(list) != want {
		t.Errorf("got %q (%v), want %q", list, err, want)
	}
}

func TestAReleaseIsDownloadedAndChecked(t *testing.T) {
	w := newWorkshop(t)
	mirror := httptest.NewServer(http.FileServer(http.Dir(w.path("sets"))))
	defer mirror.Close()
	recipe := w.recipe("a")
	recipe.SetsURL, recipe.SetsDir = mirror.URL, w.path("cache")
	must(t, w.store.Build(t.Context(), recipe))

	w.write("sets/base.txz", 0o644, "damaged")
	recipe.Name = "from-the-cache"
	must(t, w.store.Build(t.Context(), recipe))

	recipe.Name, recipe.SetsDir = "b", w.path("empty")
	if w.store.Build(t.Context(), recipe) == nil {
		t.Error("a damaged download was accepted")
	}
	if left, _ := os.ReadDir(w.path("empty")); len(left) > 0 {
		t.Errorf("a damaged download left %v", left)
	}
}
