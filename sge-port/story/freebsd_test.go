package story_test

import (
	"testing"

	"muster/lab/labtest"
)

// The limits are enforced, and a running job is measured, by our execd and the job's jail.
func TestFreeBSDStories(t *testing.T) {
	l := labtest.FreeBSD(t)
	demo, _ := l.JobDirectory(t, "demo")
	l.Sh(t, "qconf -sp mpi | xargs", "accounting_summary FALSE")
	const hold = "dd if=/dev/zero bs=60M count=1 | sleep 600"
	parallel := submit(t, demo, "-pe mpi 4 -l h_vmem=300M", "for node in r01n01 r01n02; do qrsh -inherit $node '"+hold+"' & done; wait")
	var (
		tooLong  = submit(t, demo, "-l h_rt=3,h_vmem=200M", "sleep 600")
		refused  = submit(t, demo, "-l h_rt=600,h_vmem=100M", "dd if=/dev/zero of=/dev/null bs=300M count=1")
		resident = submit(t, demo, "-l h_rt=600,h_rss=20M", "exec dd if=/dev/zero of=/dev/null bs=200M")
		crashed  = submit(t, demo, "", "kill -BUS $$")
	)
	t.Cleanup(func() { _, _ = l.Try("qdel -u demo") })

	t.Run("a running job shows what it uses, and is charged for its slots", func(t *testing.T) {
		// Each node has about 220M of address space. It must show their sum, and not the 1200M that it is charged for.
		demo.Eventually(t, "muster job --json "+parallel+` | awk '/"memory_bytes"/ { print ($2 + 0 > 400 * 2^20 && $2 + 0 < 600 * 2^20 ? "both" : $2) }'`, "both")
		demo.Eventually(t, "qstat -j "+parallel+` | awk -F '[=:,]' '/^usage/ { print $4 * 60 + $5 }' >charged
			muster job --json `+parallel+` | awk -v charged="$(cat charged)" '/"run_seconds"/ { print (charged > 3 * $2 && charged <= 4 * ($2 + 3) ? "four slots" : charged " for " $2) }'`, "four slots")
		demo.Sh(t, "qdel "+parallel)
		await(t, demo, parallel, "): deleted", "r01n[01-02], in all.q")
	})
	t.Run("each ending is told apart", func(t *testing.T) {
		await(t, demo, tooLong, "): out of time")
		await(t, demo, refused, "): out of memory", "h_vmem=100M")
		await(t, demo, resident, "): out of memory", "h_rss=20M")
		await(t, demo, crashed, "): crashed", "SIGBUS")
	})
}
