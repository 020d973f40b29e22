package sge_test

import (
	"fmt"
	"sync"
	"testing"

	"muster/lab/labtest"
)

func TestFreeBSDPortReportsMemoryAbove4GiB(t *testing.T) {
	l := labtest.FreeBSD(t)
	var mostFree, mostSwap float64
	for _, node := range l.Nodes {
		reported := func(name string) float64 { return quantity(t, l.Eventually(t, loadValue(node, name), "M")) }
		kernel := func(script string) float64 { return quantity(t, l.On(node).Sh(t, script)) }
		page := kernel("sysctl -n hw.pagesize")
		total := page * kernel("sysctl -n vm.stats.vm.v_page_count")
		swap := 1024 * kernel("swapinfo -k | awk '/^.dev/ { sum += $2 } END { print sum + 0 }'")
		free := page * kernel("echo $(($(sysctl -n vm.stats.vm.v_free_count) + $(sysctl -n vm.stats.vm.v_inactive_count)))")

		wantNear(t, node+"'s mem_total", reported("mem_total"), total, mebibyte)
		wantNear(t, node+"'s swap_total", reported("swap_total"), swap, mebibyte)
		// The report is some seconds old, so this margin only has to tell a wrapped value from a whole one.
		wantNear(t, node+"'s mem_free", reported("mem_free"), free, 1024*mebibyte)
		mostFree, mostSwap = max(mostFree, free), max(mostSwap, swap)
	}
	if mostFree <= 4096*mebibyte || mostSwap == 0 {
		t.Fatalf("the test needs a node with over 4 GiB free and one with swap; the most is %.0f and %.0f bytes", mostFree, mostSwap)
	}
}

func TestFreeBSDPortReportsCPULoad(t *testing.T) {
	l := labtest.FreeBSD(t)
	node := l.Nodes[0]
	awaitLoad := func(condition string) {
		l.Eventually(t, fmt.Sprintf(`%s | awk '{ print $1, ($1 %s ? "holds" : "") }'`, loadValue(node, "cpu"), condition), "holds")
	}
	// Not a job, since a job's jail would hold it to its slots' processors.
	pids := l.On(node).Sh(t, `for cpu in $(seq "$(sysctl -n hw.ncpu)"); do timeout 300 yes >/dev/null 2>&1 & printf '%s ' $!; done`)
	stop := sync.OnceFunc(func() { l.On(node).Sh(t, "kill "+pids) })
	defer stop()
	awaitLoad("> 90")
	stop()
	awaitLoad("< 50")
}
