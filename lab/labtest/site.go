package labtest

import (
	"bytes"
	"os"
	"strconv"
	"testing"

	"al.essio.dev/pkg/shellescape"
)

// KeepSite puts the site's two files back, and applies them, when the test ends.
func (l *Lab) KeepSite(t *testing.T) {
	t.Helper()
	site := l.HeadPlatform().SiteDir
	copies := l.Sh(t, "copies=$(mktemp -d /var/tmp/site.XXXXXX); cd "+site+"; cp -p cluster.toml nodes.csv $copies; echo $copies")
	t.Cleanup(func() { l.Sh(t, "cp -p "+copies+"/* "+site+"; rm -r "+copies+"; muster apply --force") })
}

// AddSettings appends tables to cluster.toml. It does not apply them.
func (l *Lab) AddSettings(t *testing.T, tables string) {
	t.Helper()
	l.Sh(t, `printf '\n%s\n' `+shellescape.Quote(tables)+" >>"+l.HeadPlatform().SiteDir+"/cluster.toml")
}

// Put copies a file of this machine to the head, with its permissions.
func (l *Lab) Put(t *testing.T, from, to string) {
	t.Helper()
	data, err := os.ReadFile(from)
	if err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(from)
	if err != nil {
		t.Fatal(err)
	}
	put := l.OnHead(t.Context(), "root", "sh", "-ec", `cat >"$0.new"; chmod $1 "$0.new"; mv "$0.new" "$0"`, to, strconv.FormatUint(uint64(info.Mode().Perm()), 8))
	put.Stdin = bytes.NewReader(data)
	if out, err := put.CombinedOutput(); err != nil {
		t.Fatalf("copying %s to the head: %v\n%s", from, err, out)
	}
}
