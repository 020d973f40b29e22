package image_test

import (
	"os"
	"strings"
	"testing"
)

func TestAConfigSourcesFilesBesideIt(t *testing.T) {
	w := newWorkshop(t)
	w.write("shared.conf", 0o644, "customize_cmd cust_comconsole\n")
	w.build("a", ". shared.conf\n").holds("boot/defaults/loader.conf", `console="comconsole"`)

	w.write("shared.conf", 0o644, "NANO_OBJ=/nonexistent; cd parts; . more.conf; cd ..\n")
	w.write("parts/more.conf", 0o644, "customize_cmd cust_linux\n")
	w.build("b", ". shared.conf\n").holds("etc/defaults/vendor.conf", "linux_enable")
	changes, err := w.store.Diff("a", "b")
	must(t, err)
	var lines []string
	for _, change := range changes {
		lines = append(lines, change.String())
	}
	if all := strings.Join(lines, "\n"); !strings.Contains(all, "changed config shared.conf") || !strings.Contains(all, "added config more.conf") {
		t.Errorf("the sourced files are not among the inputs:\n%s", all)
	}
}

// The config has the habits of those that come with nanobsd.
func TestAConfigWrittenOnFreeBSD(t *testing.T) {
	w := newWorkshop(t)
	w.write("Board/etc/board.conf", 0o644, "speed=1\n")
	r := w.build("a", `
NANO_PMAKE="make -j $(sysctl -n hw.ncpu)"
NANO_TARGET=$(${NANO_MAKE} -V _TARGET)
NANO_TOOLS=$(pwd)
NANO_PACKAGE_DIR=$(pwd)/Pkg
no_slices ( ) (
	# nothing to do
)
no_media() { }
if [ -n "$DEBUG" ]; then
else
	customize_cmd board no_slices no_media cust_pkgng
fi
setup_nanobsd_etc ( ) (
	touch "${NANO_WORLDDIR}"/etc/own-stage
)
board ( ) (
	cd Board
	find . -type f | cpio -dump "${NANO_WORLDDIR}"
	cd "${NANO_WORLDDIR}"
	sed -i '' -e 's/=1/=2/' etc/board.conf
	chflags noschg etc/board.conf
	chown -h operator:operator etc/board.conf
	chown root:wheel etc/own-stage
	echo "./etc/board.conf type=file" >>${NANO_METALOG}
)
`)
	r.holds("etc/board.conf", "speed=2")
	r.has("etc/board.conf", "0644 2:5")
	r.has("etc/own-stage", "0644 0:0")
	r.has("usr/libexec/muster/fetch-settings", "0555 0:0")
	if left, err := os.ReadDir(w.dir); err != nil || len(left) != 4 {
		t.Errorf("the config's directory has %v (%v), want only Board, image.conf, images and sets", left, err)
	}
}
