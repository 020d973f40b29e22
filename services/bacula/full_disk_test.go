package bacula_test

import (
	"testing"

	"muster/lab/labtest"
)

// newBackupLab gives a head that runs little but Bacula, with its volumes on a disk of 16 MiB.
func newBackupLab(t *testing.T) *labtest.Lab {
	t.Helper()
	needBacula(t)
	lab := labtest.New(t, 0, onlyBackups, `volumes = "/var/volumes"`)
	lab.Sh(t, "mount -t tmpfs -o size=16m,mode=700,uid=$(id -u bacula) tmpfs /var/volumes")
	return lab
}

const (
	fillDisk = "! cat /dev/zero >/var/volumes/filler 2>/dev/null"
	// ZFS frees it some seconds later.
	freeSpace = `rm /var/volumes/filler; until df -k /var/volumes | awk 'END { exit $4 < 8000 }'; do sleep 1; done`
	// unattended queues a job as the schedule does, with no muster to follow it, and prints how it ended.
	unattended = `printf 'run job=homes yes\nwait\n' | timeout 200 bconsole -n >/dev/null; muster backup list | awk 'END { print $NF }'`
)

func TestBackupsRecoverFromAFullDisk(t *testing.T) {
	t.Parallel()
	checkFullDisk(t, newBackupLab(t))
}

// checkFullDisk needs an empty catalog, and a disk of at most 16 MiB.
func checkFullDisk(t *testing.T, lab *labtest.Lab) {
	lab.Sh(t, "echo first >/home/demo/notes; "+nextSecond+"muster backup run; cd /var/volumes; sha256sum ./* >/var/run/good-volumes")
	afterFirst := lab.Sh(t, nextSecond+"date '+%F %T'")
	const full = "the disk of /var/volumes is full"
	// Bacula 9 tries to write to a full disk. 15 asks for a volume instead, and muster cancels the job.
	failed := lab.Sh(t, "if bacula-sd '-?' 2>&1 | grep -q '^Version: 9'; then echo failed; else echo cancelled; fi")

	t.Run("while it is full, run and verify fail", func(t *testing.T) {
		lab.Sh(t, "echo second >/home/demo/notes; "+fillDisk)
		lab.Fails(t, "muster backup run", "(homes) ended "+failed+": "+full, "(head) ended "+failed+": "+full)
		lab.Fails(t, "muster backup verify --files 3", "the last backup of homes, job 4, ended "+failed, "homes: 3 of 3 files agree")
	})
	t.Run("a scheduled job fails, and the next one with space succeeds", func(t *testing.T) {
		lab.Is(t, unattended, failed)
		lab.Is(t, unattended, failed)
		lab.Is(t, freeSpace+"; "+unattended, "ok")
	})
	t.Run("run succeeds once there is space", func(t *testing.T) {
		lab.Is(t, fillDisk+"; "+unattended, failed)
		lab.Sh(t, freeSpace+"; muster backup run; muster backup verify")
	})
	t.Run("a job that fills the disk frees the space again", func(t *testing.T) {
		lab.Sh(t, "head -c 17m /dev/urandom >/home/demo/big")
		lab.Fails(t, "muster backup run", "(homes) ended "+failed+": "+full)
		lab.Is(t, "muster backup list | tail -n 3 | awk '{ print $NF }' | xargs", failed+" ok ok")
		lab.Is(t, "rm /home/demo/big; "+unattended, "ok")
	})
	t.Run("a scheduled job that cannot write does not wait for an operator", func(t *testing.T) {
		lab.Is(t, "chmod 500 /var/volumes; "+unattended, "cancelled")
		lab.Is(t, "chmod 700 /var/volumes; "+unattended, "ok")
	})
	t.Run("no good backup was lost", func(t *testing.T) {
		lab.Sh(t, "cd /var/volumes; sha256sum -c /var/run/good-volumes")
		lab.Sh(t, "muster backup restore /home/demo/notes --to /var/old --before '"+afterFirst+"'; muster backup restore /home/demo/notes --to /var/new")
		lab.Is(t, "cat /var/old/home/demo/notes /var/new/home/demo/notes", "first\nsecond")
	})
	t.Run("verify fails on a stale backup", func(t *testing.T) {
		lab.Fails(t, makeStale(lab, "images")+"muster backup verify --files 1", "the last good backup of images is 72 hours old")
	})
}
