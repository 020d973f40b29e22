package burnin_test

import (
	"testing"

	"muster/internal/ops/burnin"
	"muster/lab"
	"muster/lab/labtest"
	"muster/racks"
)

// The real programs, in jails. One machine gets a tenth of its processor's time.
func TestLongBurnInOnFreeBSD(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	slow, fast := l.Nodes[1], l.Nodes[0]
	t.Cleanup(func() { l.Sh(t, "muster burn-in --cancel @all; muster resume @all") })

	results := burnIn(t, l, "@all --size 4M --duration 1s --tolerance 90", true)
	for _, node := range l.Nodes {
		for _, test := range racks.BurnInTests {
			if got := outcomeOf(results[node], test); got.Verdict != burnin.Passed || got.Figure <= 0 || got.Peers < len(l.Nodes)-1 {
				t.Errorf("%s, %s: %+v", node, test, got)
			}
		}
	}
	l.On(fast).Is(t, "ls /tmp | grep -c muster-burn-in || :", "0")

	pid := l.Outer().Sh(t, "cat /run/lab/machines/"+lab.MachineID(lab.NodeMAC(2))+"/pid")
	throttle := l.Background(t, "while kill -STOP "+pid+"; do sleep 0.18; kill -CONT "+pid+"; sleep 0.02; done")
	t.Cleanup(func() { l.Outer().Sh(t, "kill -KILL -"+throttle+"; kill -CONT "+pid) })
	results = burnIn(t, l, fast+" "+slow+" --tests hpl --size 4M --duration 1s --tolerance 60", false)
	if results[slow].Verdict != burnin.Slow || results[fast].Verdict != burnin.Passed {
		t.Errorf("only %s is slow: %+v", slow, results)
	}
	isClean(t, l)
}

func TestLongBurnInSurvivesFaults(t *testing.T) {
	labtest.Long(t)
	l := labtest.New(t, 3, "[burn_in]\ntests = [\"memory\"]\nsize = \"1M\"\nduration = \"1s\"\ntolerance = 99")
	l.Sh(t, `muster node set @all cores=1; muster apply`)
	// A stand-in that takes an hour, and no processor time.
	const endless = `printf '#!/bin/sh\nsleep 3600\n' >/usr/local/bin/memtester; chmod +x /usr/local/bin/memtester`
	begin := func(t *testing.T, node string) {
		l.On(node).Sh(t, endless)
		l.Sh(t, "env --default-signal muster burn-in "+node+" >/root/burn-in.out 2>&1 & echo $! >/root/burn-in.pid")
		l.On(node).Eventually(t, "pgrep -u nobody -x sleep", "")
	}
	const end = `pid=$(cat /root/burn-in.pid); while kill -0 $pid 2>/dev/null; do sleep 0.2; done; cat /root/burn-in.out`
	step := labtest.Steps(t)

	step("an interrupt cancels it", func(t *testing.T) {
		begin(t, "r01n01")
		l.Sh(t, "kill -INT $(cat /root/burn-in.pid); "+end, "cancelled the burn-in of r01n01")
		l.On("r01n01").Eventually(t, "pgrep -u nobody -x sleep || echo gone", "gone")
		isClean(t, l)
	})
	step("a resume stops the test before a user's job starts", func(t *testing.T) {
		begin(t, "r01n01")
		l.Sh(t, "kill -KILL $(cat /root/burn-in.pid); muster resume r01n01")
		job := l.As("demo").Sh(t, "qsub -terse -l h=r01n01 -b y -o /dev/null -j y true")
		l.Eventually(t, "qstat -j "+job, "all.q@r01n01")
		l.Sh(t, "qstat -s p -u demo", job)
		l.Sh(t, "muster auto run", "it was resumed")
		l.Eventually(t, "qacct -j "+job, "exit_status")
		isClean(t, l)
	})
	step("it outlives a lost terminal", func(t *testing.T) {
		begin(t, "r01n01")
		l.Sh(t, "kill -HUP $(cat /root/burn-in.pid); "+end)
		l.Fails(t, "muster burn-in --last r01n01", "still running")
		l.On("r01n01").Sh(t, "rm /usr/local/bin/memtester; pkill -u nobody -x sleep")
		l.Eventually(t, "muster auto run; muster health history r01n01", "failed: memory: memtester ended with status 143")
		l.Sh(t, "muster burn-in r01n01", "passed")
		isClean(t, l)
	})
	step("kills at any point lose nothing", func(t *testing.T) {
		l.Sh(t, `for time in 0.05 0.1 0.15 0.2 0.3 0.4 0.5 0.7 0.9 1.2 1.6 2; do timeout -s KILL $time muster burn-in @all || :; done`)
		burnIn(t, l, "@all", true)
		isClean(t, l)
	})
	step("a node that restarts fails", func(t *testing.T) {
		begin(t, "r01n02")
		id := lab.MachineID(lab.NodeMAC(2))
		l.Outer().Sh(t, "machine off "+id+"; machine on "+id)
		l.Sh(t, end, "failed: memory: it restarted during the test")
		l.Sh(t, "muster status r01n02", "failed its burn-in")
		l.Sh(t, "muster resume r01n02")
		isClean(t, l)
	})
	step("a node that dies fails", func(t *testing.T) {
		begin(t, "r01n03")
		l.Outer().Sh(t, "machine off "+lab.MachineID(lab.NodeMAC(3)))
		l.Eventually(t, "qstat -f -q all.q@r01n03 -qs u", "r01n03")
		l.Eventually(t, "cat /root/burn-in.out", "failed: memory: it stopped answering during the test")
		l.Is(t, "qstat -u '*'; qconf -sql", "all.q")
		l.Sh(t, "muster status r01n03", "failed its burn-in")
	})
}
