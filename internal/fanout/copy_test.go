package fanout

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"muster/internal/fanout/sshtest"
)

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
	sh(t, from, sshtest.CopySources)
	for _, c := range sshtest.CopyCases {
		to := t.TempDir()
		sh(t, to, "umask 022;"+c.Before)
		var said strings.Builder
		results, err := Copy(t.Context(), nodes(1), from+"/"+c.Source, to+"/"+c.Dest, options, NewLines(&said, &said))
		must(t, err)
		if (results[0].Status == OK) != (c.Complaint == "") || !strings.Contains(said.String(), c.Complaint) {
			t.Errorf("%s to %q: %+v, saying %q", c.Source, c.Dest, results[0], &said)
		}
		if got := strings.TrimSpace(sh(t, to, sshtest.Listing)); got != c.After {
			t.Errorf("%s to %q left %s; want %s", c.Source, c.Dest, got, c.After)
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
