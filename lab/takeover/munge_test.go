package takeover_test

import (
	"os"
	"testing"

	"muster/lab"
)

// TestReleasedSiteSwitchesToMunge follows docs/security.md. Only the first release has sites without MUNGE.
func TestReleasedSiteSwitchesToMunge(t *testing.T) {
	t.Parallel()
	l := startReleasedLab(t, "e832b09")
	demo := l.As(lab.DemoUser)
	l.installToday(t)
	l.Sh(t, "muster apply; muster doctor", "any user can be root")
	demo.Sh(t, "unshare -Ur qconf -ao demo; unshare -Ur qconf -do demo")

	// Today's lab scripts stand for the head's new packages and the nodes' new image.
	l.installPrograms(t, os.DirFS(repository+"/lab/scripts"))
	l.Sh(t, "echo 'confdir /etc/chrony/conf.d' >/etc/chrony/chrony.conf")

	// One task of this job runs all through the switch, and one starts after it. The array waits behind them.
	parallel := demo.Sh(t, `echo 'qrsh -inherit -nostdin r01n02 "echo task; until [ -e finish ]; do sleep 0.2; done" && qrsh -inherit -nostdin r01n02 true' |
qsub -terse -S /bin/sh -pe smp 2 -j y -o parallel.out`)
	demo.Eventually(t, "cat parallel.out", "task")
	demo.Sh(t, `echo 'echo $SGE_TASK_ID >>array.out' | qsub -t 1-4 -j y -o /dev/null`)

	l.Sh(t, `sed -i '/^name = "lab"/a munge = true' /etc/muster/cluster.toml; muster apply`, "restart gridengine-master")
	l.Fails(t, "muster doctor", "not yet switched to MUNGE: r01n[01-02]", "muster user push")
	l.Sh(t, "muster status", "settings not known: r01n[01-02]")
	l.Sh(t, "muster user push")
	// The release mounted /home without shared locks.
	l.Fails(t, "muster push @all", "r01n[01-02]: busy /home: still mounted from 10.5.0.1:/home, since a job is running")
	l.Eventually(t, "muster doctor", "qmaster checks who asks; 2 of 2 nodes")
	demo.Fails(t, "unshare -Ur qconf -am demo", `"demo" must be manager`)

	l.finishRunningJob(t)
	demo.Eventually(t, "sort array.out | xargs", "1 2 3 4")
	l.Eventually(t, `qstat -u '*' | wc -l | grep -x 0`, "0")
	l.Is(t, "qacct -j "+parallel+` | awk '$1 == "failed" || $1 == "exit_status" { print $1, $2 }' | sort -u`, "exit_status 0\nfailed 0")
	demo.Is(t, "wc -l <array.out", "4")
}
