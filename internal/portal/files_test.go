package portal_test

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"muster/internal/portal/portaltest"
)

func TestNothingOutsideTheHomeIsReached(t *testing.T) {
	d := newDesk(t)
	outside := d.home + "-of-another"
	write(t, outside+"/secret", "classified")
	must(t, os.Symlink(outside+"/secret", d.home+"/absolute"))
	must(t, os.Symlink("../home-of-another", d.home+"/relative"))
	must(t, syscall.Mkfifo(d.home+"/fifo", 0o644))
	for _, path := range []string{outside, outside + "/secret", "../home-of-another/secret", "~/..", "absolute", "relative", "relative/secret", "fifo", "/dev/zero"} {
		query := "?path=" + url.QueryEscape(path)
		pages := []portaltest.Page{
			d.Post(t, "files"+query, nil, portaltest.Upload{Input: "inputs", Name: "new", Content: "x"}),
			d.Post(t, "submit", url.Values{"field-file": {path}}),
			d.Post(t, "submit", url.Values{"script": {"true"}, "from": {filepath.Dir(outside)}, "keep-inputs": {"home-of-another/secret"}}),
			d.Post(t, "submit", url.Values{"script": {"true"}, "from": {outside}, "keep-inputs": {"secret"}}),
		}
		for _, route := range []string{"files", "tail", "download", "archive"} {
			pages = append(pages, d.Get(t, route+query))
		}
		for _, page := range pages {
			if page.Status < 400 || page.Status >= 500 || strings.Contains(page.Body, "classified") {
				t.Errorf("%s gave %d:\n%s", page.URL, page.Status, page.Text())
			}
		}
	}
	equal(t, filesUnder(outside), "secret")
	d.Get(t, "files").Has(t, http.StatusOK, "absolute link", "fifo special")

	write(t, d.home+"/data/result", "42")
	must(t, os.Symlink(d.home+"/data", d.home+"/inside"))
	equal(t, d.Get(t, "download?path=inside/result").Body, "42")
}

func TestOutputIsNeverAPage(t *testing.T) {
	d := newDesk(t)
	const markup = `<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>`
	for name, contentType := range map[string]string{"a.html": "application/octet-stream", "a.svg": "image/svg+xml", `"><script>é#?`: "application/octet-stream"} {
		write(t, d.home+"/"+name, markup)
		query := "?path=" + url.QueryEscape(name)
		saved := d.Get(t, "download"+query)
		equal(t, saved.Body, markup)
		equal(t, saved.Header.Get("Content-Type"), contentType)
		equal(t, saved.Header.Get("X-Content-Type-Options"), "nosniff")
		equal(t, strings.HasPrefix(saved.Header.Get("Content-Disposition"), "attachment; filename"), true)
		equal(t, strings.HasPrefix(saved.Header.Get("Content-Security-Policy"), "sandbox allow-downloads; default-src 'none'"), true)
		for _, route := range []string{"files", "files" + query, "tail" + query} {
			equal(t, strings.Contains(d.Get(t, route).Has(t, http.StatusOK).Body, "<script>"), false)
		}
	}
}

func TestAHugeFileIsShownInParts(t *testing.T) {
	d := newDesk(t)
	write(t, d.home+"/out", "first"+strings.Repeat("é", 50000))
	file, err := os.OpenFile(d.home+"/out", os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt([]byte("\n\x1b[31m10%\r99%\x1b[0m\r\nlast\n"), 1<<26)
	must(t, err)
	end := d.Get(t, "tail?path=out").Has(t, http.StatusOK, "The end of 64 MiB 99% last")
	start := d.Get(t, "files?path=out&at=0").Has(t, http.StatusOK, "firsté", "Later")
	next := d.Get(t, "files?path=out&at=65536").Has(t, http.StatusOK, "Earlier")
	equal(t, len(end.Body) < 70000 && len(start.Body) < 70000, true)
	equal(t, strings.Count(start.Body+next.Body, "é"), 50000)

	follow := func() int {
		return d.ask("GET", d.Base+"tail?path=out", "Cookie", d.cookies(d.Base)[0].String(), "If-None-Match", end.Header.Get("ETag")).Code
	}
	equal(t, follow(), http.StatusNotModified)
	must(t, file.Truncate(5))
	equal(t, follow(), http.StatusOK)
	must(t, file.Close())
}

func TestALargeDirectoryHasPages(t *testing.T) {
	d := newDesk(t)
	for i := range 201 {
		write(t, fmt.Sprintf("%s/many/out.%03d", d.home, i), "")
	}
	equal(t, strings.Contains(d.Get(t, "files?path=many").Has(t, http.StatusOK, "out.199", "201 in all Next").Body, "out.200"), false)
	equal(t, strings.Contains(d.Get(t, "files?path=many&page=2").Has(t, http.StatusOK, "out.200", "Previous").Body, "Next"), false)
}

func TestArchive(t *testing.T) {
	d := newDesk(t)
	write(t, d.home+"/run/sub/result", "42")
	write(t, d.home+"/run/caf\xe9", "Latin-1")
	write(t, d.apps+"/secret", "classified")
	must(t, os.Symlink("../../apps/secret", d.home+"/run/link"))
	must(t, syscall.Mkfifo(d.home+"/run/fifo", 0o644))
	body := d.Get(t, "archive?path=run").Body
	archive, err := zip.NewReader(strings.NewReader(body), int64(len(body)))
	must(t, err)
	var got []string
	for _, file := range archive.File {
		content, err := file.Open()
		must(t, err)
		text, err := io.ReadAll(content)
		must(t, err)
		got = append(got, file.Name+"="+string(text))
	}
	slices.Sort(got)
	equal(t, strings.Join(got, "|"), "run/=|run/NOT-IN-THIS-ARCHIVE.txt="+d.home+"/run/fifo is not a regular file\n|"+
		"run/caf\xe9=Latin-1|run/link=../../apps/secret|run/sub/=|run/sub/result=42")
}

func TestUploadsAreWholeOrAbsent(t *testing.T) {
	d := newDesk(t)
	write(t, d.home+"/data/old", "old")
	input := func(name, content string) portaltest.Upload {
		return portaltest.Upload{Input: "inputs", Name: name, Content: content}
	}
	const route = "files?path=data"
	half := strings.Repeat("x", uploadLimit/2)
	d.Post(t, route, nil, input("a", half), input("b", half+"x")).Has(t, http.StatusUnprocessableEntity, `with "b" the uploads pass their limit of 64 KiB`)
	d.Post(t, route, nil, input("a", "new"), input("old", "new")).Has(t, http.StatusUnprocessableEntity, `~/data has a "old" already`)
	d.Post(t, route, nil, input("..", "x")).Has(t, http.StatusUnprocessableEntity, "cannot have that name")
	broken, err := http.NewRequest("POST", d.Base+route, strings.NewReader("--b\r\nContent-Disposition: form-data; name=inputs; filename=a\r\n\r\nthe first half"))
	must(t, err)
	broken.Header.Set("Content-Type", "multipart/form-data; boundary=b")
	d.Send(t, broken).Has(t, http.StatusBadRequest, "did not arrive whole")
	equal(t, filesUnder(d.home), ".profile old")
	equal(t, read(t, d.home+"/data/old"), "old")

	d.Post(t, route, url.Values{"replace": {"yes"}}, input("../../a", half), input("old", half)).Has(t, http.StatusOK, "a 32 KiB", "old 32 KiB")
	equal(t, filesUnder(d.home), ".profile a old")
}
