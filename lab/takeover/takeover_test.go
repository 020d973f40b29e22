package takeover_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
)

const (
	drainReason = "bad DIMM in slot 3"

	// muster sets max_reservation once, and never sets notify.
	tuneScheduler = `qconf -ssconf | sed 's/^max_reservation .*/max_reservation 7/' >/run/tuned; qconf -Msconf /run/tuned
qconf -mattr queue notify 00:00:42 all.q`
	tunedValues = `{ qconf -ssconf; qconf -sq all.q; } | awk '$1 == "max_reservation" || $1 == "notify" { print $2 }'`

	siteAndSecrets = `find /etc/muster/cluster.toml /etc/muster/nodes.csv /var/lib/muster/secrets -type f -printf '%m %u %p\n' ! -name store -exec sha256sum {} +
cat /var/lib/muster/secrets/store`
	accounts = "getent passwd demo ada; cat /home/ada/.ssh/authorized_keys"
	jobs     = `qstat -u '*' | awk 'NR > 2 { print $1, $3, $4, $5, $6, $7 }'`
)

func TestTodaysMusterTakesOver(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("bacula-dir"); err != nil {
		t.Skip("needs Bacula: see tools/debian/backups.list")
	}
	forEachRelease(t, testTakeover)
}

func testTakeover(t *testing.T, commit string) {
	l := startReleasedLab(t, commit)
	step := labtest.Steps(t)

	var finishedJob, waitingJob string
	step("the release runs a site", func(t *testing.T) {
		must(t, imagetest.WriteSets(filepath.Join(l.Dir, "sets")))
		l.Sh(t, `printf '\n[backup]\nvolumes = "/var/backups/muster"\n' >>/etc/muster/cluster.toml; muster apply
ssh-keygen -q -t ed25519 -N '' -f /run/ada; muster user add ada --full-name 'Ada Lovelace' --key /run/ada.pub
muster image build first --sets /run/lab/sets; muster image use first @all
`+tuneScheduler)
		finishedJob = l.As("ada").Sh(t, "echo 'chapter one' >thesis; setfacl -m u:demo:r thesis; qsub -terse -N finished -b y true")
		l.awaitSuccess(t, finishedJob)
		l.Sh(t, "muster drain r01n02 -r '"+drainReason+"'")
		waitingJob = l.As("ada").Sh(t, "qsub -terse -N waiting -o waiting.out -b y hostname")
		l.Sh(t, "muster backup run; muster doctor")
	})
	listed, files := l.readListings(t), l.Sh(t, siteAndSecrets)
	kept := map[string]string{}
	for _, script := range []string{accounts, jobs, "qacct -j " + finishedJob} {
		kept[script] = l.Sh(t, script)
	}
	nothingIsLost := func(t *testing.T) {
		for _, lost := range lostValues("", listed, l.readListings(t)) {
			t.Error(lost)
		}
		// Today's muster may add secrets, but changes none.
		l.Sh(t, siteAndSecrets, strings.Split(files, "\n")...)
		for script, before := range kept {
			l.Is(t, script, before)
		}
		l.Is(t, "muster image diff first", "no differences")
		l.Is(t, tunedValues, "7\n00:00:42")
	}

	l.installToday(t)
	step("nothing is lost before the first apply", nothingIsLost)
	step("apply needs no force, and then has nothing to do", func(t *testing.T) {
		l.Sh(t, "muster apply")
		l.Sh(t, "muster apply", "nothing to change")
		l.As("ada").Fails(t, "qalter -l long_slots=0 "+waitingJob, "does not allow")
	})
	step("nothing is lost after it", nothingIsLost)
	step("the jobs end well", func(t *testing.T) {
		l.Sh(t, "muster why "+waitingJob+" --json", waitingJob)
		l.finishRunningJob(t)
		l.awaitSuccess(t, waitingJob)
		l.As("ada").Is(t, "cat waiting.out", "r01n01")
	})
	step("the release's backup restores, also after the next one", func(t *testing.T) {
		const thesis = "cat home/ada/thesis; stat -c %U home/ada/thesis"
		l.Sh(t, "muster backup restore /home/ada/thesis /var/lib/muster/secrets --to /var/old")
		l.Is(t, "cd /var/old; "+thesis, "chapter one\nada")
		l.Sh(t, "cat /var/old/var/lib/muster/secrets/store", l.Sh(t, "grep -v '^munge ' /var/lib/muster/secrets/store"))
		l.Sh(t, `before=$(date '+%F %T'); muster backup run; muster backup verify; muster backup restore /home/ada --to /var/older --before "$before"`)
		l.Is(t, "cd /var/older; "+thesis, "chapter one\nada")
		// The file has not changed since the release's backup, which may lack its ACL.
		l.Sh(t, "muster backup restore /home/ada --to /var/new; diff -r /home/ada /var/new/home/ada; getfacl /var/new/home/ada/thesis", "user:demo:r--")
	})
	step("a node reboots, and its drain holds until it is resumed", func(t *testing.T) {
		machine := lab.MachineID(lab.NodeMAC(2))
		l.Outer().Sh(t, "machine off "+machine+"; machine on "+machine)
		l.Eventually(t, "muster run -c hostname r01n02", "r01n02")
		l.Eventually(t, "qstat -f -q all.q@r01n02 | awk '/^all.q/ { print \"<\" $6 \">\" }'", "<d>")
		l.Sh(t, "muster status", drainReason)
		l.Sh(t, "muster resume r01n02")
		l.awaitSuccess(t, l.As("ada").Sh(t, "qsub -terse -q all.q@r01n02 -b y true"))
	})
	step("users come and go", func(t *testing.T) {
		l.Sh(t, "muster user add grace; muster user remove ada")
		for _, node := range l.Nodes {
			l.On(node).Is(t, "getent passwd demo ada grace | cut -d: -f1,3", "demo:5000\ngrace:5002")
		}
		l.awaitSuccess(t, l.As("grace").Sh(t, "qsub -terse -b y true"))
	})
	step("doctor finds no fault", func(t *testing.T) { l.Sh(t, "muster doctor") })
	step("the head is rebuilt with its secrets where the release had them", func(t *testing.T) {
		const secrets = "cksum /var/lib/muster/secrets/store; stat -c %F /var/lib/muster/secrets; ls -d /var/lib/muster*"
		before := l.Sh(t, "muster backup run >/dev/null 2>&1; "+secrets, "directory")
		l.Sh(t, `for daemon in bacula-director bacula-sd bacula-fd gridengine-master nagios4; do systemctl stop $daemon; done
rm -rf /etc/muster /var/lib/muster; muster backup rebuild /var/backups/muster`, "the head is rebuilt")
		l.Is(t, secrets, before)
		l.Sh(t, "muster run -c true @all; muster history", "muster user remove ada")
	})
}
