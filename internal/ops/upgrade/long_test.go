package upgrade_test

import (
	"strings"
	"testing"
	"time"

	"muster/lab"
	"muster/lab/labtest"
)

// linkImage makes the image next from the lab's files, since a build takes minutes under emulation.
const linkImage = `cd "$(muster image path lab)/.."; next=$(dirname "$PWD")/next; mkdir $next
find . -path ./root/usr/include -prune -o -print | pax -rwld -pe $next
cd $next/root; rm etc/muster-image; echo next >etc/muster-image
tar -czf conf/new --options compression-level=1 @conf/etc.tar.gz etc/muster-image; mv conf/new conf/etc.tar.gz`

// webPage runs muster web until the test ends, and gives a function that waits for a page to have some texts.
func webPage(t *testing.T, l *labtest.Lab) func(t *testing.T, path string, texts ...string) {
	const address = "127.0.0.1:8391"
	pid := l.Sh(t, "su -m nobody -c '/usr/local/bin/muster web --listen "+address+" </dev/null >/dev/null 2>&1 & echo $!'")
	t.Cleanup(func() { l.Sh(t, "kill "+pid) })
	return func(t *testing.T, path string, texts ...string) {
		t.Helper()
		for deadline := time.Now().Add(labtest.WaitLimit); ; time.Sleep(5 * time.Second) {
			page, err := l.Try("fetch -qo - 'http://" + address + path + "'")
			missing := labtest.Missing(page, texts...)
			if len(missing) == 0 {
				return
			} else if time.Now().After(deadline) {
				t.Errorf("%s lacks %q (%v):\n%s", path, missing, err, page)
				return
			}
		}
	}
}

func TestLongUpgradeUnderJobs(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	// The BIOS loader would double the time of each boot.
	l.SetMachine(t, lab.NodeMAC(2), "firmware", "uefi")
	// After KeepSite's cleanup, the nodes boot the lab's image.
	t.Cleanup(func() {
		var stale []int
		for i, node := range l.Nodes {
			if running, _ := l.On(node).Try("cat /etc/muster-image"); running != lab.Image {
				stale = append(stale, i+1)
			}
		}
		if len(stale) > 0 {
			l.PowerCycle(t, stale...)
		}
		l.Sh(t, "rm -rf "+l.HeadPlatform().StateDir+"/images/next")
	})
	l.KeepSite(t)
	t.Cleanup(func() {
		l.Sh(t, "! muster upgrade --status | grep 'takes it up' || muster upgrade --rollback; rm -f "+l.HeadPlatform().StateDir+"/upgrade/progress.json")
	})
	// On a busy machine, an emulated boot can outlast the usual limit.
	l.AddToTable(t, "power", `boot_timeout = "20m"`)
	l.Sh(t, "muster apply; "+linkImage)
	jobs := startStream(t, l, 1, 20*time.Second)
	shows := webPage(t, l)

	// First, since it demands that no job has run on the new image.
	t.Run("a canary whose job fails", func(t *testing.T) {
		checkFailedCanaryJob(t, l, jobs, lab.Image, "next")
		shows(t, "/images", "Upgrade to next: rolled back", "exit status 7")
	})
	t.Run("more failures than are allowed", func(t *testing.T) {
		// On the new image, the second node reports another.
		overlay := l.HeadPlatform().SiteDir + "/overlays/r01n02"
		l.Sh(t, "hooks="+overlay+`/etc/muster/configure.d; mkdir -p $hooks; echo "sed -i '' s/next/other/ /etc/muster-image" >$hooks/fail.sh; muster apply`)
		defer l.Sh(t, "rm -r "+overlay+"; muster apply")
		l.Fails(t, "muster upgrade next @all --canary r01n01 --keep 0 --max-failures 0", "1 upgraded", "next: rolled back: 2 restored", `it booted the image "other"`)
		allRun(t, l, lab.Image)
	})

	finished := t.Run("watched on the web page, killed and taken up", func(t *testing.T) {
		// This job keeps the second node draining for as long as the test looks.
		job := jobs.Sh(t, jobs.enter+`: >order
			echo 'until grep -q end order; do sleep 3; done; cat /etc/muster-image >held' | qsub -terse -cwd -o /dev/null -j y -l h=r01n02`)
		defer func() { _, _ = jobs.Try("qdel " + job) }()
		jobs.Eventually(t, "qstat -s r", "STDIN")

		running := startUpgrade(t, l, "next", "--canary r01n01 --keep 50%")
		shows(t, "/", "Upgrade to next: canary", "0 of 2 nodes")
		running.await(t, "draining r01n02")
		shows(t, "/", "Upgrade to next: rolling", "1 of 2 nodes", "upgraded · 1", "draining · 1")
		shows(t, "/nodes/r01n02", "upgrade to next")
		shows(t, "/metrics", `muster_image_nodes_running{image="lab"} 1`, `muster_image_nodes_running{image="next"} 1`,
			`muster_upgrade_nodes{image="next",stage="draining"} 1`)
		if page := l.Sh(t, "muster upgrade --status"); strings.Contains(page, "stopped") {
			t.Errorf("the upgrade runs, but:\n%s", page)
		}

		jobs.Sh(t, jobs.enter+"echo end >order")
		running.killWhileRolling(t)
		jobs.Is(t, jobs.enter+"cat held", lab.Image)
		shows(t, "/", "This upgrade was interrupted", "rebooting · 1")
		running.takeUp(t, lab.Image)
		shows(t, "/metrics", `muster_image_nodes_running{image="next"} 2`, `muster_upgrade_nodes{image="next",stage="upgraded"} 2`)
	})
	if finished {
		t.Run("no job was lost", func(t *testing.T) { jobs.checkNoneLost(t, lab.Image, "next") })
	}
}
