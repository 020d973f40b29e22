package bacula_test

import (
	"fmt"
	"testing"

	"muster/internal/platform"
	"muster/lab/labtest"
)

const (
	onDisk = `volumes = "/var/volumes"`

	// A pool of this size has 24 MiB for files.
	makeSmallPool = `zpool create -O compression=off -m /var/volumes volumes $(mdconfig -t swap -s 64m -u 77; echo md77)
zfs create -o mountpoint=none -o reservation=8m volumes/spare`
)

// freeBSDBackups turns backups on for one test, on the shared FreeBSD head. They leave out the large images, and what other tests left in /home.
func freeBSDBackups(t *testing.T, prepare, settings string) *labtest.Lab {
	t.Helper()
	lab := labtest.FreeBSDHead(t)
	t.Cleanup(func() { lab.Sh(t, removeBackups) })
	lab.KeepSite(t)
	lab.Sh(t, `cd /var/db/muster/images; others=$(printf '"%s", ' $(ls -d $PWD/* $PWD/.[a-z]* /home/* /home/demo/* 2>/dev/null | grep -x '[-/._A-Za-z0-9]*' | grep -vx /home/demo))
mkdir spare; echo kernel >spare/file
`+prepare+`
cat >>/usr/local/etc/muster/cluster.toml <<END

[backup]
`+settings+`
exclude = [$others]
at = "$(date -v+12H +%H:%M)"
END`)
	return lab
}

func TestLongNightlyBackups(t *testing.T) {
	lab := freeBSDBackups(t, "", onDisk)
	lab.As("demo").Sh(t, fillHome)
	const lastRuns = "muster backup list | tail -n 3 | awk '{ print $2, $3, $NF }' | xargs"

	if !t.Run("the schedule starts them", func(t *testing.T) {
		// The director must be up before the minute has passed. On a busy machine that takes a longer lead.
		lab.Sh(t, `for lead in 30 120 480; do
	due=$((($(date +%s) + lead) / 60 * 60))
	sed -i '' "/^\[backup\]/,\$s/^at = .*/at = \"$(date -r $due +%H:%M)\"/" /usr/local/etc/muster/cluster.toml; muster apply
	if [ $(date +%s) -lt $((due + 55)) ] || muster backup list | grep -q homes; then exit; fi
done; false`)
		lab.Eventually(t, "sleep 3; test -e /var/db/muster/backup/done/head; muster backup check", "within 1 hours")
		lab.Eventually(t, lastRuns, "homes full ok images full ok head full ok")
	}) {
		t.FailNow()
	}
	t.Run("verify", func(t *testing.T) { checkVerify(t, lab) })
	t.Run("Nagios warns of a stale backup", func(t *testing.T) { checkNagiosWarns(t, lab) })

	t.Run("a volume is reused when keep_days have passed, and no sooner", func(t *testing.T) {
		const volumes = "ls /var/volumes | cut -d. -f1 | xargs"
		// The clock stays, for the nodes' sake. The catalog's records of the first night get older instead.
		age := func(days int) string {
			return fmt.Sprintf(`sqlite3 -cmd '.timeout 60000' /var/db/muster/backup/work/bacula.db "
UPDATE Media SET LastWritten = datetime(LastWritten, '-%[1]d days') WHERE MediaId <= 3;
UPDATE Job SET JobTDate = JobTDate - %[1]d * 86400 WHERE JobId <= 3"; `, days)
		}
		lab.Is(t, age(89)+"muster backup run --full >/dev/null 2>&1; "+volumes, "head head homes homes images images")
		lab.Sh(t, "echo later >/home/demo/notes; "+age(2)+nextSecond+"muster backup run")
		lab.Is(t, volumes+"; "+lastRuns, "head head homes homes images images\nhomes incremental ok images incremental ok head full ok")
		lab.Sh(t, "muster backup restore /home/demo --to /var/new; diff -r /home/demo/work /var/new/home/demo/work; cat /var/new/home/demo/notes", "later")
	})
}

func TestLongBackupsRecoverFromAFullPool(t *testing.T) {
	lab := freeBSDBackups(t, makeSmallPool, onDisk)
	lab.Sh(t, "muster apply")
	checkFullDisk(t, lab)
}

func TestLongBackupCommandsGiveUpOnAHungDaemon(t *testing.T) {
	lab := freeBSDBackups(t, "", onDisk)
	lab.Sh(t, "muster apply")
	checkHungDaemons(t, lab)
}

// backupsToRebuildInPlace is freeBSDBackups for a test that deletes the site and its secrets. The nodes keep running, so STATE must stay.
func backupsToRebuildInPlace(t *testing.T, settings string) *labtest.Lab {
	t.Helper()
	lab := freeBSDBackups(t, "tar -cf /var/tmp/site.tar -C / usr/local/etc/muster var/db/muster.private", settings)
	t.Cleanup(func() {
		lab.Sh(t, `tar -xpkf /var/tmp/site.tar -C /; setfacl -b /usr/local/etc/muster/nodes.csv
rm -rf /var/tmp/site.tar /var/db/sge/default.before-* /var/spool/gridengine/qmaster.before-*`)
	})
	return lab
}

func TestLongBackupsOnAChanger(t *testing.T) {
	lab := backupsToRebuildInPlace(t, changerSettings(platform.ByName["freebsd"]))
	lab.Sh(t, "muster apply")
	checkChanger(t, lab, "u:demo:r::allow", "/var/db/muster/backup")
}

func TestLongCatalogInPostgreSQL(t *testing.T) {
	const rebuild = "muster backup rebuild /var/volumes"
	lab := backupsToRebuildInPlace(t, onDisk)
	t.Cleanup(func() { lab.Sh(t, labtest.RemovePostgreSQL) })
	lab.InstallPostgreSQL(t)
	lab.Sh(t, labtest.ConfigurePostgreSQL+"; service postgresql initdb; service postgresql start")
	const extension = "cd /usr/local/share/postgresql/extension; "
	lab.Fails(t, extension+"mv pg_trgm.control away; muster apply", "install the package postgresql15-contrib")
	lab.Sh(t, extension+"mv away pg_trgm.control; muster apply; test ! -e /var/db/muster/backup/work/bacula.db")
	lab.As("demo").Fails(t, fillHome+`; echo >"work/$(printf 'caf\351')"; psql -U bacula bacula -c ''`, "Peer authentication failed")
	before := lab.Sh(t, homeListing)

	lab.Sh(t, `muster backup run; service bacula_dir stop; su - postgres -c "psql -c 'DROP DATABASE bacula' -c 'DROP ROLE bacula'"
service postgresql stop; rm -r /home/demo/work /usr/local/etc/muster /var/db/muster.private /var/db/muster/backup`)
	lab.Fails(t, rebuild, "PostgreSQL, which is not running")
	// The refusal has left no site, so this needs no --force.
	lab.Sh(t, "service postgresql start; "+rebuild, "the head is rebuilt")
	lab.Is(t, homeListing, before)
	lab.Sh(t, "muster backup run", "incremental")
}
