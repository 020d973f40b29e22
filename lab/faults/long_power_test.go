package faults

import (
	"bufio"
	"context"
	"strings"
	"testing"

	"muster/lab/labtest"
)

const (
	// holdWrites keeps ZFS from writing by the clock or by the amount, so that a cut loses all that nobody has synced.
	// The first sync in a dataset starts its log, which writes out the whole pool. So each has one beforehand.
	holdWrites = `for dir in $(mount -pt zfs | awk '{ print $2 }'); do echo >$dir/.first; fsync $dir/.first; rm $dir/.first; done
		sysctl vfs.zfs.txg.timeout=3600 vfs.zfs.dirty_data_max=1000000000 >/dev/null; rm -f /var/tmp/unsynced; zpool sync
`
	// markUnsynced writes what the cut must lose, to show that nothing has written out the pool since.
	markUnsynced = "echo unsynced >/var/tmp/unsynced\n"
	// onDisk is what must be the same before and after a cut.
	onDisk = `cd $state; cksum $site/*.* /etc/rc.conf /etc/hosts /etc/exports /etc/master.passwd /etc/group /usr/local/etc/*.conf /usr/local/etc/conserver.cf $nagios/muster/*
		find *.json known_hosts dnsmasq/*hosts drain history nodeconf/nodes pending $private/secrets -type f | sort | xargs cksum
		muster image diff cut; qselect -qs d; qconf -sel; qconf -srqsl; qconf -shgrpl; qconf -sq all.q`
)

// cutPower ends the head's QEMU and boots it again. It fails unless the cut lost a write that was not synced.
func cutPower(t *testing.T, l *labtest.Lab) {
	t.Helper()
	for _, position := range []string{"off", "on"} {
		if err := l.Switch(context.WithoutCancel(t.Context()), position, "head"); err != nil {
			t.Fatal(err)
		}
	}
	l.Sh(t, "[ ! -s /var/tmp/unsynced ]; rm -f /var/tmp/unsynced")
	l.Eventually(t, "qconf -sel", "r01n01")
}

func TestLongPowerCutToTheHead(t *testing.T) {
	l := labtest.FreeBSDHead(t).EitherHead(t)
	l.KeepUsers(t, "cutter")
	t.Cleanup(func() {
		l.Sh(t, `sysctl vfs.zfs.txg.timeout=5; qdel -u demo || true; muster resume r01n02
			rm -rf $state/images/cut $private/secrets/bmc/r09n02 /home/demo/cut`)
	})
	demo := l.As("demo")
	job := demo.Sh(t, `mkdir cut; cd cut; echo 'touch started; until [ -e go ]; do sleep 5; done; echo survived' | qsub -terse -l h=r01n01 -cwd -j y -o result`)
	l.Sh(t, "muster node add --no-apply --rack 9 020000000051; muster user add cutter")
	tinySets(t, l)
	l.Eventually(t, "ls /home/demo/cut/started && qstat -u demo -s r", " r ")

	t.Run("right after commands, nothing that they did is lost", func(t *testing.T) {
		// The drain is last: a later sync would take its files to the disk too. A build or a new user's dataset takes the whole pool.
		l.Sh(t, holdWrites+"muster image build --sets $scratch/sets cut\n"+markUnsynced+`
			muster node add --no-apply --rack 9 020000000052; muster node remove --no-apply r09n01; echo own | muster power password --no-apply r09n02
			service gmetad stop; service gmetad disable; muster user remove cutter; muster drain r01n02`)
		before := l.Sh(t, onDisk, "r09n02")
		cutPower(t, l)
		l.Is(t, onDisk, before)
		l.Sh(t, "muster apply --check; test -d /home/cutter; ! id cutter")
	})

	t.Run("during edits and an apply, each edit that ended is kept, and one apply does the rest", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		busy := l.OnHead(ctx, "root", "sh", "-ec", holdWrites+markUnsynced+`exec 2>&1
			for n in $(seq 10 40); do muster node add --no-apply --rack 8 0208000000$n >/dev/null 2>&1; echo saved 02:08:00:00:00:$n; done &
			muster node add --no-apply --rack 7 020000000053; muster node remove r09n02; wait`)
		out, err := busy.StdoutPipe()
		if err == nil {
			err = busy.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		saved, midway := []string{"02:00:00:00:00:53"}, false
		for lines := bufio.NewScanner(out); !midway && lines.Scan(); {
			t.Log(lines.Text())
			if mac, ended := strings.CutPrefix(lines.Text(), "saved "); ended {
				saved = append(saved, mac)
			}
			midway = strings.HasPrefix(lines.Text(), "scheduler: add")
		}
		if !midway {
			t.Fatalf("apply never reached the scheduler: %v", busy.Wait())
		}
		cutPower(t, l)
		cancel()
		_ = busy.Wait() // its connection was cut
		l.Sh(t, "muster nodes --csv", saved...)
		converges(t, l)
		l.Sh(t, "muster history | tail -n 40 | grep 'muster node'", "removed r09n02", "020000000053", strings.ReplaceAll(saved[len(saved)-1], ":", ""))
		l.Is(t, "qconf -srqsl; qselect -qs d", "muster_memory\nall.q@r01n02")
		l.Eventually(t, "muster run -c true r01n01,r01n02 && echo reached", "reached")
	})

	t.Run("the job has outlived both", func(t *testing.T) {
		demo.Sh(t, "touch cut/go")
		demo.Eventually(t, "sleep 2; cat cut/result", "survived")
		l.Eventually(t, "sleep 2; qacct -j "+job+" | xargs", "failed 0 exit_status 0")
	})
}
