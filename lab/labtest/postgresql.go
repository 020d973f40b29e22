package labtest

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"muster/internal/command"
)

const (
	// ConfigurePostgreSQL is from docs/backups.md.
	ConfigurePostgreSQL = `sysrc postgresql_enable=YES postgresql_initdb_flags="--encoding=utf-8 --lc-collate=C --auth-local=peer --auth-host=reject"`

	// RemovePostgreSQL undoes InstallPostgreSQL and ConfigurePostgreSQL.
	RemovePostgreSQL = `service postgresql onestop || true; sysrc -ix postgresql_enable postgresql_initdb_flags
cd /usr/local/lib; ln -sf libbaccats-sqlite3-*.so libbaccats-[0-9]*.so
for package in /var/tmp/*postgresql*.pkg; do tar -tf $package | grep '^/.*[^/]$' | xargs rm -f; rm -f $package; done
rm -rf /var/db/postgres /usr/local/lib/postgresql /usr/local/share/postgresql; pw userdel postgres || true`
)

// InstallPostgreSQL makes a FreeBSD head's Bacula like FreeBSD's own package, which is built for PostgreSQL.
// It unpacks the packages itself, since the release sets have no pkg.
func (l *Lab) InstallPostgreSQL(t *testing.T) {
	t.Helper()
	var progress strings.Builder
	build := exec.CommandContext(t.Context(), "sh", "-c",
		`sh "$(dirname "$(go env GOMOD)")/packages/build.sh" postgresql15-client postgresql15-server bacula15-postgresql`)
	dir := t.TempDir()
	build.Env, build.Stderr = append(os.Environ(), "PACKAGES="+dir), &progress
	files, err := build.Output()
	if err != nil {
		t.Fatalf("building PostgreSQL: %v\n%s", err, progress.String())
	}
	script := ""
	for file := range strings.SplitSeq(strings.TrimSpace(string(files)), "\n") {
		var manifest struct{ Scripts map[string]string }
		text, err := command.Run(t.Context(), "bsdtar", "-xqOf", file, "+MANIFEST")
		if err == nil {
			err = json.Unmarshal([]byte(text), &manifest)
		}
		if err != nil {
			t.Fatal(err)
		}
		onHead := "/var/tmp" + strings.TrimPrefix(file, dir)
		l.Put(t, file, onHead)
		script += manifest.Scripts["pre-install"] + "\ntar -xpf " + onHead + " -C / --exclude '+*' -s '|^/||S'\n" + manifest.Scripts["post-install"] + "\n"
	}
	l.Sh(t, script+"cd /usr/local/lib; ln -sf libbaccats-postgresql-*.so libbaccats-[0-9]*.so")
}
