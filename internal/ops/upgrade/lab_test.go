package upgrade_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"muster/lab"
	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
)

// noKernel is the image config that makes an image which cannot boot.
const noKernel = `f() { rm "$NANO_WORLDDIR/boot/kernel/kernel"; }; late_customize_cmd f`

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
	jobs := startStream(t, l, 3, 2*time.Second)

	t.Run("refusals", func(t *testing.T) {
		l.Fails(t, "muster upgrade nonesuch @all", "no such image")
		l.Fails(t, "muster upgrade new @all --keep 90%", "none can be spared")
		l.Fails(t, "muster upgrade --rollback", "no upgrade is unfinished")
		l.Is(t, "muster upgrade new 2>/dev/null || echo $?", "2")
	})
	t.Run("an image that cannot boot", func(t *testing.T) {
		l.Fails(t, "muster upgrade bad @all --timeout 10s --retries 0", "bad: rolled back: 2 untouched, 1 restored", "the canary r01n0", "failed: reached")
		allRun(t, l, "old")
		l.Sh(t, "! grep bad /etc/muster/nodes.csv /etc/dnsmasq.d/muster.conf")
	})
	t.Run("a canary whose job fails", func(t *testing.T) { checkFailedCanaryJob(t, l, jobs, "old", "new") })
	t.Run("more failures than are allowed", func(t *testing.T) {
		// On the new image, these two report another.
		l.Sh(t, `for node in r01n02 r01n03; do
			hooks=/etc/muster/overlays/$node/etc/muster/configure.d; mkdir -p $hooks
			echo 'sed -i s/new/other/ /etc/muster-image' >$hooks/fail.sh
		done; muster apply`)
		defer l.Sh(t, "rm -r /etc/muster/overlays/r01n0[23]; muster apply")
		l.Fails(t, "muster upgrade new @all --canary r01n01 --keep 33% --max-failures 1",
			"1 upgraded", "new: rolled back: 3 restored", "2 failed, more than the 1 allowed: r01n[02-03]", `it booted the image "other"`)
		allRun(t, l, "old")
		l.Sh(t, "! grep -w new /etc/muster/nodes.csv /etc/dnsmasq.d/muster.conf")
	})
	t.Run("killed and taken up", func(t *testing.T) {
		running := startUpgrade(t, l, "new", "--keep 33%")
		running.await(t, "keeping 1 of 3 nodes")
		running.killWhileRolling(t)
		running.takeUp(t, "old")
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
			allRun(t, l, image)
			l.Is(t, "muster apply", "nothing to change")
		}
		t.Logf("%d kills in %d upgrades", kills, upgrades)
	})
	t.Run("no job was lost", func(t *testing.T) { jobs.checkNoneLost(t, "old", "new") })
}
