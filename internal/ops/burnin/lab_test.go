package burnin_test

import (
	"encoding/json"
	"strings"
	"testing"

	"muster/internal/ops/burnin"
	"muster/lab"
	"muster/lab/labtest"
)

// burnIn runs the command, and gives its results by node.
func burnIn(t *testing.T, l *labtest.Lab, arguments string, passes bool) map[string]burnin.Result {
	t.Helper()
	out, err := l.Try("muster burn-in --json " + arguments + " 2>/root/burn-in.err")
	t.Log(l.Sh(t, "cat /root/burn-in.err; muster burn-in --last "+arguments+" 2>/dev/null || :"))
	var list []burnin.Result
	if fault := json.Unmarshal([]byte(out), &list); fault != nil || (err == nil) != passes {
		t.Fatalf("muster burn-in %s: %v, %v\n%s", arguments, err, fault, out)
	}
	results := map[string]burnin.Result{}
	for _, result := range list {
		results[result.Node] = result
	}
	return results
}

func outcomeOf(result burnin.Result, test string) burnin.Outcome {
	for _, outcome := range result.Outcomes {
		if outcome.Test == test {
			return outcome
		}
	}
	return burnin.Outcome{}
}

// isClean checks that nothing of a burn-in is left in the scheduler, and that every node takes jobs.
func isClean(t *testing.T, l *labtest.Lab) {
	t.Helper()
	out := l.Sh(t, "set +e; qconf -sql; qconf -sprjl; qconf -sul; qconf -srqs; qstat -u nobody; qstat -f -qs dSE; :")
	if strings.Contains(out, "burn") || strings.Contains(out, "all.q@") {
		t.Errorf("left in the scheduler:\n%s", out)
	}
}

func TestBurnInInTheLab(t *testing.T) {
	// Under either limit of the scheduler's, a user's job could not run the tests.
	l := labtest.New(t, 3, `[burn_in]
tests = ["memory", "network"]
size = "2M"
duration = "1s"
tolerance = 95
[scheduler]
max_user_slots = 1
default_memory = "1M"`)
	demo, step := l.As("demo"), labtest.Steps(t)
	const submit = "qsub -terse -l h_vmem=1G -b y -o /dev/null -j y "

	step("it waits for jobs, keeps others off, and names the slow end", func(t *testing.T) {
		running := demo.Sh(t, submit+"-l h=r01n01 sleep 600")
		l.Eventually(t, "qstat -s r -u demo", running)
		l.Sh(t, "timeout -s HUP 600 muster burn-in @all --tests network >/root/first.out 2>&1 &")
		l.Eventually(t, "cat /root/first.out; qconf -sql", "muster-burn-in")
		l.Eventually(t, "cat /root/first.out", "r01n01: waiting: it still runs jobs")
		l.Sh(t, "muster status r01n02", "drained", "burn-in is running")
		waiting := demo.Sh(t, submit+"-l h=r01n02 sleep 600")
		demo.Sh(t, "muster why --json "+waiting, `"nodes-out"`)
		demo.Fails(t, submit+"-P muster-burn-in true", "muster-burn-in")

		l.On("r01n02").Sh(t, "tc qdisc add dev eth0 root tbf rate 24mbit burst 32k latency 200ms")
		demo.Sh(t, "qdel "+running)
		results := burnIn(t, l, "@all", false)
		for node, want := range map[string]string{"r01n01": burnin.Passed, "r01n02": burnin.Slow, "r01n03": burnin.Passed} {
			if got := results[node]; got.Verdict != want || got.Held || strings.Contains(got.Cause, "may be") {
				t.Errorf("%s is not %s: %+v", node, want, got)
			}
		}
		l.Eventually(t, "qstat -s r -u demo", waiting)
		demo.Sh(t, "qdel "+waiting)
		l.On("r01n02").Sh(t, "tc qdisc del dev eth0 root")
		l.Sh(t, "muster health history r01n02", "burn-in", "slow: network: ")
		isClean(t, l)
	})

	step("a missing program is no pass", func(t *testing.T) {
		l.Fails(t, "muster burn-in r01n01 --tests hpl,disk", "untested: hpl: its image lacks the package xhpl", "no disk test")
		isClean(t, l)
	})

	step("a new node takes no job until it passes", func(t *testing.T) {
		l.AddToTable(t, "burn_in", "hold_new_nodes = true")
		mac := lab.NodeMAC(4)
		if err := l.Plug(t.Context(), mac); err != nil {
			t.Fatal(err)
		}
		l.Sh(t, "muster node add --name new1 "+mac.String()+" --rack 1 --cores 2", "hold new1")
		job := demo.Sh(t, submit+"-l h=new1 true")
		l.Eventually(t, "qstat -f -q all.q@new1 | awk '/new1/ { print \"state \" $6 \".\" }'", "state d.")
		l.Is(t, "muster nodes --state drained", "new1")
		l.Sh(t, "muster status new1", "new hardware, held until")

		l.On("new1").Sh(t, `printf '#!/bin/sh\necho "FAILURE: 0x01 != 0x00 at offset 0x10."; exit 4\n' >/usr/local/bin/memtester; chmod +x /usr/local/bin/memtester`)
		l.AddToTable(t, "burn_in", `tests = ["memory"]`)
		l.Eventually(t, "muster auto run; muster status new1", "failed its burn-in: memory: memtester: 0x01 != 0x00")
		l.Sh(t, "muster health history new1", "started, since it is new")
		l.Is(t, "muster auto run; qstat -u nobody", "")
		l.Sh(t, "qstat -s p -u demo", job)

		l.On("new1").Sh(t, "rm /usr/local/bin/memtester")
		result := burnIn(t, l, "new1 --tests memory,network --tolerance 99", true)["new1"]
		if outcomeOf(result, "memory").Figure <= 0 || outcomeOf(result, "network").Figure <= 0 {
			t.Errorf("a lone node is tested, against borrowed ones: %+v", result)
		}
		l.Eventually(t, "qacct -j "+job, "new1")
		isClean(t, l)
	})

	step("a new board is held, and resume overrides", func(t *testing.T) {
		l.Sh(t, "muster node set r01n03 mac="+lab.NodeMAC(5).String(), "hold r01n03")
		l.Sh(t, "muster status r01n03", "new hardware")
		l.Sh(t, "muster resume r01n03; muster apply")
		isClean(t, l)
	})
}
