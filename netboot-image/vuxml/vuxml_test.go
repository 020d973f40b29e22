package vuxml_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"muster/netboot-image/vuxml"
)

const sample = `<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE vuxml PUBLIC "-//vuxml.org//DTD VuXML 1.1//EN" "http://www.vuxml.org/dtd/vuxml-1/vuxml-11.dtd">
<vuxml xmlns="http://www.vuxml.org/apps/vuxml-1">
  <vuln vid="a">
    <topic>tool -- overflow</topic>
    <affects>
      <package><name>py3*-tool</name><name>tool</name><range><ge>2</ge><lt>2.4_1</lt></range><range><eq>1.0</eq></range></package>
      <system><name>other</name><range><lt>9</lt></range></system>
    </affects>
    <description><body xmlns="http://www.w3.org/1999/xhtml"><p>a &lt; b</p></body></description>
    <dates><entry>2026-01-02</entry><modified>2026-03-04</modified></dates>
  </vuln>
  <vuln vid="b"><cancelled superseded="a"/></vuln>
  <vuln vid="c"><dates><entry>2062-01-01</entry></dates></vuln>
</vuxml>
`

func read(data []byte) (vuxml.Database, error) {
	text, err := vuxml.Unpack(bytes.NewReader(data))
	if err != nil {
		return vuxml.Database{}, err
	}
	return vuxml.Parse(text)
}

func mustRead(t *testing.T, data []byte) vuxml.Database {
	t.Helper()
	database, err := read(data)
	if err != nil {
		t.Fatal(err)
	}
	return database
}

func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not on the PATH", program)
		}
	}
}

func TestFind(t *testing.T) {
	database := mustRead(t, []byte(sample))
	for installed, want := range map[string]string{
		"tool 2.4": "a 2.4_1", "py311-tool 2": "a 2.4_1", "tool 1": "a ", "tool 2.4_1": "", "tool 1.1": "", "tools 2": "", "other 1": "",
	} {
		name, version, _ := strings.Cut(installed, " ")
		got := ""
		for _, match := range database.Find(name, version) {
			got += match.ID + " " + match.FixedIn
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", installed, got, want)
		}
	}
	if got := database.LastChange(time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)).Format(time.DateOnly); got != "2026-03-04" {
		t.Errorf("the last change is %s", got)
	}
}

func refuses(t *testing.T, data []byte, cause string) {
	t.Helper()
	if _, err := read(data); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("%.60q: got %v, want %q", data, err, cause)
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	for text, cause := range map[string]string{
		"":                       "no XML element",
		"<html>Not Found</html>": "starts with <html>",
		"\x00\x01":               "not VuXML",
		sample + sample:          "goes on after </vuxml>",
		"<vuxml><vuln/></vuxml>": "entry 1 has no vid",
		// The ports tree's own vuln.xml only names a file for each year.
		"<vuxml>\n&vuln-2026;</vuxml>":             "line 2: invalid character entity &vuln-2026;",
		"<vuxml>" + strings.Repeat("<vuln>", 1000): "nested 100 deep",
	} {
		refuses(t, []byte(text), cause)
	}
	refuses(t, make([]byte, vuxml.MaxBytes+1), "over the limit of 64 MB")
	for length := range len(sample) - 1 {
		refuses(t, []byte(sample[:length]), "it is ")
	}
}

func TestXZ(t *testing.T) {
	need(t, "xz", "bsdcat")
	pack := func(data []byte) []byte {
		xz := exec.Command("xz", "-0")
		xz.Stdin = bytes.NewReader(data)
		packed, err := xz.Output()
		if err != nil {
			t.Fatal(err)
		}
		return packed
	}
	packed := pack([]byte(sample))
	if entries := mustRead(t, packed).Entries; len(entries) != 3 {
		t.Errorf("got %v", entries)
	}
	refuses(t, packed[:len(packed)/2], "damaged or cut short")
	refuses(t, bytes.Repeat(pack(make([]byte, 1<<20)), 1000), "over the limit of 64 MB")
}

func TestAgreesWithPkgAudit(t *testing.T) {
	if testing.Short() {
		t.Skip("-short: runs pkg")
	}
	need(t, "pkg")
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(words []string) string { return words[random.IntN(len(words))] }
	names := strings.Fields("a ab abc b py39-x py311-x php8 FreeBSD FreeBSD-kernel FreeBSD-kernel-generic")
	// No pattern starts with "*": pkg looks entries up by their first letter, and misses those.
	patterns := append(strings.Fields("a* ab? a*c py*-x php[5-8] php[!8] a{b,bc} freebsd a["), names...)
	versions := strings.Fields("0 1 1.0 1.0_1 1.0,1 1.* 1.0.rc1 1.0a 2.9 2.10 15.1 15.1_2 15.1p2")
	text := "<vuxml>"
	for id := range 300 {
		text += fmt.Sprintf(`<vuln vid="%03d"><topic>%03[1]d</topic><affects>`, id)
		for range 1 + random.IntN(2) {
			text += "<package><name>" + pick(patterns) + "</name><name>" + pick(patterns) + "</name>"
			for range random.IntN(3) {
				text += "<range>"
				for range 1 + random.IntN(2) {
					text += fmt.Sprintf("<%s>%s</%[1]s>", pick(strings.Fields("lt le eq ge gt")), pick(versions))
				}
				text += "</range>"
			}
			text += "</package>"
		}
		text += "</affects></vuln>\n"
	}
	text += "</vuxml>"
	file := filepath.Join(t.TempDir(), "vuln.xml")
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	database := mustRead(t, []byte(text))
	for _, version := range versions {
		arguments := []string{"audit", "--raw=json", "-f", file}
		for _, name := range names {
			arguments = append(arguments, name+"-"+version)
		}
		out, runErr := exec.Command("pkg", arguments...).Output() // it exits 1 for a hole
		var found struct {
			Packages map[string]struct {
				Issues []struct{ Description string }
			}
		}
		if err := json.Unmarshal(out, &found); err != nil || len(found.Packages) == 0 {
			t.Fatalf("pkg %s: %v, %v\n%s", arguments, runErr, err, out)
		}
		for _, name := range names {
			var got, want []string
			for _, match := range database.Find(name, version) {
				got = append(got, match.Topic)
			}
			for _, issue := range found.Packages[name].Issues {
				want = append(want, issue.Description)
			}
			slices.Sort(want)
			// pkg lists an entry again for each of its names that matches.
			if want = slices.Compact(want); !slices.Equal(got, want) {
				t.Errorf("%s-%s has the holes\n%v, and to pkg\n%v", name, version, got, want)
			}
		}
	}
}
