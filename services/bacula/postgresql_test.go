package bacula_test

import (
	"path/filepath"
	"testing"

	"muster/lab/labtest"
)

// TestCatalogInPostgreSQL runs a FreeBSD head's catalog script against a real server, with the options that the manual gives it.
func TestCatalogInPostgreSQL(t *testing.T) {
	t.Parallel()
	needBacula(t)
	servers, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(servers) == 0 {
		t.Skip("needs PostgreSQL: see tools/debian/backups.list")
	}
	const (
		state   = "/var/db/muster"
		catalog = "sh /var/freebsd" + state + "/libexec/catalog "
		query   = "psql -At bacula -c "
	)
	lab := labtest.New(t, 0)
	// Debian's Bacula here is built for SQLite, so a short script of the same form stands for the one that makes the tables.
	lab.Sh(t, `printf '[backup]\nvolumes = "/var/volumes"\n' >>/etc/muster/cluster.toml; muster render --for freebsd /var/freebsd; chmod -R a+rX /var/freebsd
		install -d -o bacula `+state+`/backup/work `+state+`/backup/dump /var/lib/bacula; mkdir -p /usr/local/share/bacula`)
	lab.Fails(t, catalog+"create", "has no script for PostgreSQL's or SQLite's tables")
	lab.Sh(t, `printf '%s\n' 'psql -f - -d bacula <<END' 'CREATE TABLE Version (VersionId int); INSERT INTO Version VALUES (1);' END \
		>/usr/local/share/bacula/make_postgresql_tables`)
	lab.Fails(t, catalog+"create", "PostgreSQL, which is not running")

	lab.Sh(t, "install -d -o postgres /var/lib/postgresql /run/postgresql")
	lab.As("postgres").Sh(t, "PATH="+filepath.Dir(servers[0])+`:$PATH
		initdb --no-sync --encoding=utf-8 --lc-collate=C --auth-local=peer --auth-host=reject data; pg_ctl -D data -l log start`)
	director := lab.As("bacula")
	lab.Sh(t, catalog+"create")
	director.Is(t, query+"'SHOW server_encoding'", "SQL_ASCII")
	lab.As("demo").Fails(t, "psql -U bacula bacula -c ''", "Peer authentication failed")

	director.Sh(t, query+"'UPDATE Version SET VersionId = 2'")
	lab.Sh(t, catalog+"create")
	director.Sh(t, catalog+"dump; "+query+"'UPDATE Version SET VersionId = 3'")
	for _, loss := range []string{"true", "dropdb bacula; dropuser bacula"} {
		lab.As("postgres").Sh(t, loss)
		lab.Sh(t, catalog+"load")
		director.Is(t, query+"'SELECT VersionId FROM Version'", "2")
	}

	lab.Sh(t, catalog+"check; muster render /var/debian")
	lab.Fails(t, "sed s,/var/lib/muster,"+state+", /var/debian/var/lib/muster/libexec/catalog | sh -s check", "the backup has PostgreSQL's catalog")
	lab.Fails(t, "echo 'PRAGMA foreign_keys=OFF;' >"+state+"/backup/dump/catalog.sql; "+catalog+"load", "the backup has SQLite's catalog")
	lab.Fails(t, "echo old >"+state+"/backup/work/bacula.db; "+catalog+"create", "the catalog is SQLite's")
}
