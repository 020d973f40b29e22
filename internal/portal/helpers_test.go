package portal_test

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"muster/internal/portal"
	"muster/internal/portal/portaltest"
)

const (
	origin      = "http://127.0.0.1:8642"
	uploadLimit = 64 << 10
)

// fakeQsub notes its directory and arguments, a line each, and keeps the script. It refuses with the text of the file `refusal`.
const fakeQsub = `#!/bin/sh
bin=$(dirname "$0")
if [ -e "$bin/refusal" ]; then cat "$bin/refusal" >&2; exit 1; fi
printf '%s\n' "$PWD" "$@" >"$bin/arguments"
for word; do case $word in /*) cp "$word" "$bin/script"; break ;; esac; done
echo job >>"$bin/jobs"
grep -c . "$bin/jobs"
`

// desk is a portal with no socket, and no scheduler but fakeQsub.
type desk struct {
	*portaltest.Client
	portal          *portal.Portal
	handler         http.Handler
	home, apps, bin string
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	d := &desk{home: top + "/home", apps: top + "/apps", bin: top + "/bin"}
	write(t, d.home+"/.profile", "")
	write(t, d.bin+"/qsub", fakeQsub)
	for _, program := range []string{"qconf", "qstat", "qhost", "qselect", "qdel", "qping"} {
		write(t, d.bin+"/"+program, "#!/bin/sh\necho no qmaster >&2; exit 1\n")
	}
	t.Setenv("PATH", d.bin+":"+os.Getenv("PATH"))
	d.start(t)
	return d
}

func (d *desk) start(t *testing.T) {
	t.Helper()
	var err error
	if d.portal, err = portal.New(portal.Config{User: "ada", Home: d.home, Apps: d.apps, UploadLimit: uploadLimit}); err != nil {
		t.Fatal(err)
	}
	d.handler = d.portal.Handler()
	d.Client = portaltest.Login(t, d, origin+"/?token="+d.portal.Token())
}

func (d *desk) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	received := request.Clone(request.Context())
	received.Host = request.URL.Host
	d.handler.ServeHTTP(recorder, received)
	response := recorder.Result()
	response.Request = request
	return response, nil
}

// submitted gives what qsub last got: its directory, and its arguments with spaces between.
func (d *desk) submitted(t *testing.T) (dir, arguments string) {
	t.Helper()
	dir, arguments, _ = strings.Cut(strings.TrimSpace(read(t, d.bin+"/arguments")), "\n")
	return dir, strings.ReplaceAll(strings.ReplaceAll(arguments, "\n", " "), dir, "DIR")
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o755))
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

// filesUnder names the files in a tree, without their directories.
func filesUnder(dir string) string {
	var names []string
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, entry.Name())
		}
		return nil
	})
	return strings.Join(names, " ")
}
