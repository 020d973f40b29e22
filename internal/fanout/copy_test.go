package fanout

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"
)

// listing shows each entry's mode, and its content or its link's target.
const listing = `find . -mindepth 1 | LC_ALL=C sort | while IFS= read -r f; do
	if [ -L "$f" ]; then what="->$(readlink "$f")"; elif [ -f "$f" ]; then what="=$(cat "$f")"; else what=/; fi
	printf '%s%s:%s ' "${f#./}" "$what" "$(stat -c %a "$f")"; done`

func TestCopy(t *testing.T) {
	// bsdtar is FreeBSD's tar.
	for _, program := range []string{"tar", "bsdtar"} {
		t.Run(program, func(t *testing.T) {
			tar, err := exec.LookPath(program)
			if err != nil {
				t.Skip(err)
			}
			bin := t.TempDir()
			sh(t, bin, "ln -s "+tar+" tar")
			testCopy(t, serve(t, "SetEnv HOME="+bin+" PATH="+bin+":/usr/bin:/bin"))
		})
	}
}

func testCopy(t *testing.T, options Options) {
	from := t.TempDir()
	sh(t, from, `umask 022; echo new >f; chmod 775 f; ln -s f link; mkfifo pipe; echo new >theirs; chown 5:5 theirs; chmod 6755 theirs
		mkdir -p d/empty; echo new >d/.a; ln -s empty d/l; chmod 4750 d/.a; chmod 2770 d; chown -R 5:5 d/empty`)
	const tree = "d/:2770 d/.a=new:4750 d/empty/:755 d/l->empty:777"
	for _, c := range []struct{ before, source, dest, after, complaint string }{
		{"", "f", "g", "g=new:775", ""},
		{"", "theirs", "März", "März=new:755", ""},
		{"", "link", "", "link=new:775", ""},
		{"echo old >g; ln g held", "f", "g", "g=new:775 held=old:644", ""},
		{"", "f", `-a b'"$(id)\n*`, `-a b'"$(id)\n*=new:775`, ""},
		{"", "d", "d", tree, ""},
		{"", "d/", "", tree, ""},
		{"", "d/.", "", ".a=new:4750 empty/:755 l->empty:777", ""},
		{"mkdir -p d/x; ln -s x d/l; echo old >d/.a", "d", "", "d/:755 d/.a=new:4750 d/empty/:755 d/l->empty:777 d/x/:755", ""},
		{"", "f", "no/", "", "there is no directory"},
		{"mkdir f", "f", "", "f/:755", "f is a directory"},
		{"mkdir d; echo old >d/empty", "d", "", "d/:755 d/empty=old:644", "empty is not a directory"},
	} {
		to := t.TempDir()
		sh(t, to, "umask 022;"+c.before)
		var said strings.Builder
		results, err := Copy(t.Context(), nodes(1), from+"/"+c.source, to+"/"+c.dest, options, NewLines(&said, &said))
		must(t, err)
		if (results[0].Status == OK) != (c.complaint == "") || !strings.Contains(said.String(), c.complaint) {
			t.Errorf("%s to %q: %+v, saying %q", c.source, c.dest, results[0], &said)
		}
		if got := strings.TrimSpace(sh(t, to, listing+"; find . ! -user root")); got != c.after {
			t.Errorf("%s to %q left %s; want %s", c.source, c.dest, got, c.after)
		}
	}
	for source, want := range map[string]string{"absent": "no such file", "pipe": "not a file"} {
		if _, err := Copy(t.Context(), nodes(1), from+"/"+source, t.TempDir(), options, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("copying %s: error %v; want %q", source, err, want)
		}
	}
}

func TestCopyOfALargeFileToManyNodes(t *testing.T) {
	options := serve(t)
	source, to := tempFile(t, noise(0, 2*spoolMemory)), t.TempDir()
	var said strings.Builder
	results, err := Copy(t.Context(), nodes(3), source, to+"/large", options, NewLines(&said, &said))
	if err != nil || Summary(results) != nil {
		t.Fatal(err, Summary(results), &said)
	}
	sh(t, to, "cmp large "+source)
}

func TestACopyCutShortChangesNothing(t *testing.T) {
	var archive bytes.Buffer
	must(t, writeArchive(t.Context(), &archive, tempFile(t, strings.Repeat("x", 1024))))
	// The last cut is between members, where tar itself sees nothing amiss.
	for _, length := range []int{0, 700, 512 + 1024} {
		to := t.TempDir()
		sh(t, to, "echo old >f")
		receive := exec.Command("sh", "-c", receiveScript, "sh", to+"/f", "f")
		receive.Stdin = bytes.NewReader(archive.Bytes()[:length])
		if err, left := receive.Run(), sh(t, to, "ls -A; cat f"); err == nil || left != "f\nold\n" {
			t.Errorf("cut at %d bytes: error %v, leaving %q", length, err, left)
		}
	}
}
