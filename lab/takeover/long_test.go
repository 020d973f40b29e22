package takeover_test

import (
	"path/filepath"
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

const (
	// The release's own lab went without Nagios and gmetad too.
	makeReleasedSite = `muster init --name lab --network ` + lab.Network + ` --head ` + lab.HeadAddress + `
printf '\n[services]\nnagios = false\ngmetad = false\n' >>/usr/local/etc/muster/cluster.toml
muster node add --no-apply 02:00:00:00:00:2a --name r01n01; echo common | muster power password --no-apply
printf '\n[users.demo]\nuid = 5000\n\n[backup]\nvolumes = "/var/volumes"\nat = "%s"\n' $(date -v+12H +%H:%M) >>/usr/local/etc/muster/cluster.toml
muster apply; muster drain r01n01 -r '` + drainReason + `'`

	// makeReleasedCatalog follows the release's manual, which has Bacula log in with no password. That release knows only older ports' rc scripts.
	makeReleasedCatalog = `sysrc postgresql_enable=YES; service postgresql initdb; service postgresql start
psql -U postgres -c 'CREATE ROLE bacula LOGIN' -c "CREATE DATABASE bacula OWNER bacula TEMPLATE template0 ENCODING SQL_ASCII LC_COLLATE 'C' LC_CTYPE 'C'"
sh /usr/local/share/bacula/make_postgresql_tables -q -U bacula
cd /usr/local/etc/rc.d; for daemon in dir sd fd; do mv bacula_$daemon bacula-$daemon; done`

	freeBSDSiteAndSecrets = `cd /var/db/muster; cat secrets/store
find /usr/local/etc/muster/cluster.toml /usr/local/etc/muster/nodes.csv secrets/ -type f ! -name store -exec sha256 {} + -exec stat -f '%p %Su %N' {} +`
)

// The shared head gets another disk for this test, and is unplugged from the nodes, which wait as in any outage.
// Only the first release has its secrets in STATE, and no MUNGE.
func TestLongTakeoverOfAFreeBSDHead(t *testing.T) {
	l := releasedLab{Lab: labtest.FreeBSDHead(t)}
	release, demo := buildRelease(t, "e832b09", "GOOS=freebsd", "GOARCH=amd64"), l.As(lab.DemoUser)
	step := labtest.Steps(t)
	putBack := l.ReplaceHeadDisk(t, false)
	t.Cleanup(func() {
		putBack()
		l.Eventually(t, "sleep 2; muster run -c true @all && muster nodes --fold --state idle", "r01n[01-02]")
	})
	l.Outer().Sh(t, "ip link set mhead nomaster")

	step("the release runs a site", func(t *testing.T) {
		l.Put(t, release, "/usr/local/bin/muster")
		l.InstallPostgreSQL(t)
		l.Sh(t, makeReleasedCatalog+"\n"+makeReleasedSite)
		demo.Sh(t, "echo 'chapter one' >thesis; qsub -w n -h -N held -b y true")
		// Its job `head` fails, since pg_dump is not on the director's PATH.
		l.Fails(t, "muster backup run", "(head)")
	})
	facts, files, queue := l.keepReleasedState(t), l.Sh(t, freeBSDSiteAndSecrets), l.Sh(t, jobs, "held demo hqw")

	step("apply needs no force, and loses nothing", func(t *testing.T) {
		l.Put(t, filepath.Join(l.Dir, "machines/head/muster"), "/usr/local/bin/muster")
		l.Sh(t, "muster apply; muster apply --check; "+freeBSDSiteAndSecrets, strings.Split(files, "\n")...)
		l.Is(t, l.inState()+jobs+"; "+factsAndSecrets, queue+"\n"+facts)
	})
	step("the release's backup restores, and the next one is whole", func(t *testing.T) {
		l.Is(t, "muster backup restore /home/demo/thesis --to /var/old 2>/dev/null; cd /var/old/home/demo; cat thesis; stat -f %Su thesis", "chapter one\ndemo")
		l.Sh(t, "muster backup run")
	})
	step("the secrets move to another dataset, also when killed", func(t *testing.T) {
		l.checkKilledMigrations(t, facts, "cat secrets/store /var/private/secrets/store 2>/dev/null | grep -q .", "-e /var/private/secrets/store", "! -e secrets/store")
	})
	step("MUNGE is enabled", func(t *testing.T) {
		unproven := labtest.WithoutMunge(l.HeadPlatform().SGECommon, "qconf -sm")
		demo.Sh(t, unproven, "root")
		l.addSetting(t, `name = "lab"`, "munge = true")
		l.Sh(t, "muster apply", "restart sge_qmaster")
		demo.Fails(t, unproven, "MUNGE")
		demo.Is(t, jobs, queue)
	})
}
