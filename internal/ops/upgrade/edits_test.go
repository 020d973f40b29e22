package upgrade_test

import (
	"path/filepath"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
)

func TestEditsDuringAnUpgrade(t *testing.T) {
	if err := lab.CanWire(); err != nil {
		t.Skip(err)
	}
	l := labtest.Start(t, lab.Options{Nodes: 3, Wired: true, Settings: "[services]\nnfs = false\ngmetad = false\nnagios = false\n"})
	l.Sh(t, "mkdir /run/lab/tiny")
	if err := imagetest.WriteSets(filepath.Join(l.Dir, "tiny")); err != nil {
		t.Fatal(err)
	}
	l.Sh(t, "for image in old new other; do muster image build $image --sets /run/lab/tiny; done; muster image use old @all")
	// A job on the canary keeps the upgrade at its first step.
	demo := l.As(lab.DemoUser)
	demo.Sh(t, "qsub -l h=r01n01 -b y sleep 1000")
	demo.Eventually(t, "qstat -s r", "r01n01")
	l.Sh(t, "muster upgrade new @all --canary r01n01 </dev/null >/run/upgrade.log 2>&1 & echo $! >/run/upgrade.pid")
	l.Eventually(t, "muster nodes --state drained", "r01n01")
	const images = `muster image list | awk 'NR > 1 { print $1, $8 }' | xargs`

	t.Run("a running upgrade yields to nothing", func(t *testing.T) {
		l.Fails(t, "muster image use --force other r01n02", "the unfinished upgrade to new", "is running")
		l.Sh(t, "kill -KILL $(cat /run/upgrade.pid)")
		l.Eventually(t, "muster upgrade --status", "stopped")
	})
	t.Run("commands refuse its nodes and its images", func(t *testing.T) {
		l.Sh(t, `printf 'name,image\nr01n03,other\n' >/run/images.csv`)
		for _, command := range []string{"image use other @all", "image rollback r01n02", "node set r01n03 Image=other", "image remove new",
			"node import --update /run/images.csv", "node import --update --dry-run /run/images.csv"} {
			l.Fails(t, "muster "+command, "the unfinished upgrade to new", "`muster upgrade new '@all'`", "`muster upgrade --rollback`")
		}
		l.Fails(t, "muster image use --force nonesuch r01n01", "no such image")
		l.Is(t, images+"; muster upgrade --status | head -n 1", "new - old r01n[01-03] other -\nnew: canary: 1 draining, 2 waiting")
		l.Sh(t, "muster node add 02:00:00:00:00:2a --name late; muster image use other late; muster node remove late; muster node set r01n02 note=fine")
	})
	t.Run("it follows a rename", func(t *testing.T) {
		l.Sh(t, "muster node set r01n02 name=spare; muster upgrade --status", "r01n03,spare: waiting")
		l.Fails(t, "muster image use other spare", "sets the image of spare")
		l.Sh(t, "muster node set spare name=r01n02")
	})
	t.Run("force takes a node out, and frees it", func(t *testing.T) {
		l.Sh(t, "muster image use --force other r01n01", "r01n01: left out of the upgrade to new")
		l.Is(t, "muster nodes --state drained; muster upgrade --status | head -n 1", "new: canary: 2 waiting")
	})
	t.Run("taken up, it keeps an edit by hand", func(t *testing.T) {
		l.Sh(t, `cd /etc/muster; awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "image") c = i } $1 == "r01n03" { $c = "other" } 1' nodes.csv >/run/edited; cp /run/edited nodes.csv`)
		l.Sh(t, "muster upgrade new @all --keep 0", "r01n03: left out of the upgrade to new", "new: done: 1 upgraded")
		l.Is(t, images, "new r01n02 old - other r01n[01,03]")
	})
}
