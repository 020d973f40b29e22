package upgrade_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
)

// noKernel is the image config that makes an image which cannot boot.
const noKernel = `f() { rm "$NANO_WORLDDIR/boot/kernel/kernel"; }; late_customize_cmd f`

// stream keeps three short jobs in the queue. Each job that gets to its end leaves a line in the file `ended`.
const stream = `echo 'sleep 2; echo $JOB_ID $(cat /etc/muster-image) >>ended' >job.sh; : >submitted
(until [ -e stop ]; do
	[ "$(qstat | wc -l)" -ge 5 ] || qsub -terse -o /dev/null -j y job.sh >>submitted
	sleep 0.5
done; : >stopped) </dev/null >/dev/null 2>&1 &`

func TestUpgradeInTheLab(t *testing.T) {
	if err := lab.CanWire(); err != nil {
		t.Skip(err)
	}
	l := labtest.Start(t, lab.Options{Nodes: 3, Wired: true, Settings: "[services]\nnfs = false\ngmetad = false\nnagios = false\n"})
	l.Sh(t, "mkdir /run/lab/tiny")
	if err := imagetest.WriteSets(filepath.Join(l.Dir, "tiny")); err != nil {
		t.Fatal(err)
	}
	l.Sh(t, `cd /run/lab; echo '`+noKernel+`' >bad.conf
		muster image build old --sets tiny; muster image build new --sets tiny; muster image build bad --sets tiny -c bad.conf
		muster image use old @all; muster power cycle --wait @all`)
	demo := l.As(lab.DemoUser)
	demo.Sh(t, stream)
	allRun := func(t *testing.T, image string) {
		t.Helper()
		l.Is(t, "muster run -c 'cat /etc/muster-image' @all | cut -d' ' -f2 | uniq", image)
		l.Is(t, "muster nodes --state drained; qconf -sql | grep canary || :", "")
	}

	t.Run("refusals", func(t *testing.T) {
		l.Fails(t, "muster upgrade nonesuch @all", "no such image")
		l.Fails(t, "muster upgrade new @all --keep 90%", "none can be spared")
		l.Fails(t, "muster upgrade --rollback", "no upgrade is unfinished")
		l.Is(t, "muster upgrade new 2>/dev/null || echo $?", "2")
	})
	t.Run("an image that cannot boot", func(t *testing.T) {
		l.Fails(t, "muster upgrade bad @all --timeout 10s --retries 0", "bad: rolled back: 2 untouched, 1 restored", "the canary r01n0", "failed: reached")
		allRun(t, "old")
		l.Sh(t, "! grep bad /etc/muster/nodes.csv /etc/dnsmasq.d/muster.conf")
	})
	t.Run("a canary whose job fails", func(t *testing.T) {
		l.Fails(t, "muster upgrade new @all --job 'exit 7'", "new: rolled back", "its job failed (exit status 7)")
		allRun(t, "old")
		demo.Sh(t, "! grep new ended")
	})
	t.Run("killed and taken up", func(t *testing.T) {
		l.Sh(t, `muster upgrade new @all --keep 33% --job 'grep -x new /etc/muster-image' </dev/null >/run/upgrade.log 2>&1 & echo $! >/run/upgrade.pid`)
		l.Eventually(t, "cat /run/upgrade.log; grep -q 'rolling: .*rebooting' /run/upgrade.log", "keeping 1 of 3 nodes")
		l.Sh(t, "kill -KILL $(cat /run/upgrade.pid)")
		l.Eventually(t, "muster upgrade --status", "stopped; `muster upgrade new '@all'` takes it up")
		l.Fails(t, "muster upgrade old @all", "an upgrade is unfinished")
		l.Sh(t, "muster upgrade new @all", "taking up", "new: done: 3 upgraded")
		allRun(t, "new")
		l.Sh(t, `grep 'image = "new"' /etc/muster/cluster.toml; muster image rollback --no-apply @all`, "r01n[01-03] will boot old next")
	})
	t.Run("killed at seeded points", func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		kills, upgrades := 0, 0
		for wanted := labtest.Count(2, 100); kills < wanted; upgrades++ {
			image := []string{"old", "new"}[upgrades%2]
			upgrade := "muster upgrade " + image + " @all --keep 33% </dev/null >/run/upgrade.log 2>&1"
			// A run that is killed before a reboot ends repeats that reboot, so few in a row are killed.
			for try := 0; try < 10 && kills < wanted; try++ {
				if !strings.HasSuffix(l.Sh(t, fmt.Sprintf("timeout -s KILL %f %s || echo $?", 0.01+4*random.Float64(), upgrade)), "137") {
					break
				}
				kills++
				l.Is(t, "muster nodes --fold; muster upgrade --status >/dev/null", "r01n[01-03]")
			}
			l.Sh(t, "muster upgrade --status | grep '"+image+": done' || "+upgrade+" || { cat /run/upgrade.log; exit 1; }")
			allRun(t, image)
			l.Is(t, "muster apply", "nothing to change")
		}
		t.Logf("%d kills in %d upgrades", kills, upgrades)
	})
	t.Run("no job was lost", func(t *testing.T) {
		demo.Eventually(t, `: >stop; [ -e stopped ] && [ -z "$(qstat)" ] && echo idle`, "idle")
		submitted := demo.Sh(t, "sort -n submitted")
		demo.Is(t, "cut -d' ' -f1 ended | sort -n", submitted)
		demo.Sh(t, "cat ended", " old", " new")
		t.Log(len(strings.Fields(submitted)), "jobs")
	})
}
