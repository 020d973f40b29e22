package burnin

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"muster/internal/ops/burnin/newnodes"
	"muster/internal/ops/drain"
	"muster/internal/state/machines"
	"muster/racks"
)

// newRun has a node for each processor named, n0 and so on.
func newRun(test string, cpus ...string) *run {
	r := &run{BurnInOptions: racks.BurnInOptions{Tests: []string{test}}, Seconds: 600}
	for i, cpu := range cpus {
		r.Members = append(r.Members, &member{
			Machine: machines.Machine{Name: fmt.Sprint("n", i), MAC: fmt.Sprint("mac", i)}, Outcomes: map[string]Outcome{},
			Facts: &facts{CPU: cpu, Slots: 64, MemoryMiB: 261000 + 10*i, FreeMiB: 255000},
		})
	}
	return r
}

func alike(count int) []string { return slices.Repeat([]string{"epyc"}, count) }

// verdicts judges the run, and gives the first letter of each node's verdict.
func verdicts(p *progress, r *run) (letters string) {
	site := &racks.Site{Nodes: make([]*racks.Node, 20)}
	site.BurnIn.Tests, site.Auto.LimitPercent = r.Tests, 10
	p.judge(r, site, time.Now())
	for _, m := range r.Members {
		if !m.Partner {
			letters += p.Results[m.MAC].Verdict[:1]
		}
	}
	return letters
}

func noResults() *progress { return &progress{Results: map[string]Result{}} }

func measured(r *run, figures ...float64) *run {
	for i, figure := range figures {
		r.Members[i].Outcomes[r.Tests[0]] = Outcome{Verdict: Passed, Figure: figure}
	}
	return r
}

func TestSlowNodes(t *testing.T) {
	for name, c := range map[string]struct {
		cpus    []string
		figures []float64
		want    string
	}{
		"within the tolerance":     {alike(3), []float64{100, 91, 103}, "ppp"},
		"the slower of two":        {alike(2), []float64{80, 100}, "sp"},
		"half of them":             {alike(6), []float64{50, 100, 10, 99, 60, 101}, "spspsp"},
		"one fast node":            {alike(3), []float64{100, 500, 100}, "ppp"},
		"only among like hardware": {[]string{"old", "epyc", "epyc", "old", "epyc"}, []float64{10, 100, 100, 10, 70}, "pppps"},
	} {
		if got := verdicts(noResults(), measured(newRun(hpl, c.cpus...), c.figures...)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestEarlierPassesArePeers(t *testing.T) {
	p := noResults()
	verdicts(p, measured(newRun(hpl, alike(3)...), 100, 100, 100))
	if got := verdicts(p, measured(newRun(hpl, "epyc"), 50)); got != "s" || p.Results["mac0"].Cause != "hpl: 50 GFlops, 50% of its peers' 100" {
		t.Errorf("got %+v", p.Results["mac0"])
	}
	smaller := measured(newRun(hpl, "epyc"), 50)
	smaller.Size = "4M"
	if got := verdicts(p, smaller); got != "p" || p.Results["mac0"].Outcomes[0].Peers != 0 {
		t.Errorf("a test of another size was compared: %+v", p.Results["mac0"])
	}
}

// playNetwork runs the rounds, in which a pair is as fast as its slower end.
func playNetwork(t *testing.T, r *run, speeds []float64) {
	p, speedOf := &pass{progress: noResults()}, map[string]float64{}
	for i, m := range r.Members {
		speedOf[m.Name] = speeds[i]
	}
	for p.planPairs(r) {
		for _, m := range r.Members {
			if m.Job != nil && m.Job.Sends {
				if other := r.byName()[m.Job.With]; other.Job.With != m.Name {
					t.Fatalf("%s is in two pairs at once", other.Name)
				}
				outcome := Outcome{Verdict: Passed, Figure: min(speedOf[m.Name], speedOf[m.Job.With])}
				if outcome.Figure == 0 {
					outcome.Verdict = Failed
				}
				r.settle(m, outcome)
			}
		}
		for _, m := range r.Members {
			m.Job = nil
		}
	}
}

func TestNetworkNamesTheSlowEnd(t *testing.T) {
	for count := 3; count <= 12; count++ {
		for set := range 1 << count {
			speeds, want := slices.Repeat([]float64{1000}, count), []byte(strings.Repeat("p", count))
			for i := range count {
				if set>>i&1 == 1 {
					speeds[i], want[i] = 100, 's'
				}
			}
			if 3*strings.Count(string(want), "s") > count {
				continue
			}
			r := newRun(network, alike(count)...)
			playNetwork(t, r, speeds)
			if got := verdicts(noResults(), r); got != string(want) {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}

func TestNetworkEdges(t *testing.T) {
	for name, c := range map[string]struct {
		cpus     []string
		partners int
		speeds   []float64
		want     string
	}{
		"a dead link":             {alike(4), 0, []float64{9, 0, 9, 9}, "pfpp"},
		"no link works":           {alike(3), 0, []float64{0, 0, 0}, "uuu"},
		"two kinds of hardware":   {[]string{"a", "b", "a", "b", "a", "b"}, 0, []float64{1, 9, 1, 9, 1, 9}, "pppppp"},
		"a slow borrowed node":    {alike(3), 2, []float64{9, 1, 9}, "p"},
		"slow with borrowed ones": {alike(3), 2, []float64{1, 9, 9}, "s"},
	} {
		r := newRun(network, c.cpus...)
		for _, m := range r.Members[len(r.Members)-c.partners:] {
			m.Partner = true
		}
		playNetwork(t, r, c.speeds)
		if got := verdicts(noResults(), r); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestHoldAfter(t *testing.T) {
	const failedBefore = "failed its burn-in: earlier"
	for _, c := range []struct {
		before, verdict string
		ranAll          bool
		want            string
	}{
		{"", Passed, false, ""},
		{"", Slow, true, ""},
		{"", Untested, true, ""},
		{"", Failed, false, "failed its burn-in: why"},
		{newnodes.Reason, Passed, true, ""},
		{newnodes.Reason, Passed, false, newnodes.Reason},
		{newnodes.Reason, Slow, true, "slow in its burn-in: why"},
		{newnodes.Reason, Untested, true, untestedReason + "why"},
		{failedBefore, Untested, true, failedBefore},
		{failedBefore, Passed, true, ""},
	} {
		if got := holdAfter(c.before, Result{Verdict: c.verdict, Cause: "why"}, c.ranAll, false); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestManyFailuresTakeNoNodeOutOfService(t *testing.T) {
	for failures, staysOut := range map[int]bool{2: true, 3: false} {
		r := newRun(memory, alike(failures+1)...)
		r.Members[failures].Before = newnodes.Reason
		for _, m := range r.Members {
			m.Outcomes[memory] = Outcome{Verdict: Failed, Detail: strings.Repeat("long\x1b\n", 100)}
		}
		verdicts(noResults(), r)
		if (r.Members[0].After != "") != staysOut {
			t.Errorf("of %d failures among 20 nodes, one has the hold %q", failures, r.Members[0].After)
		}
		if err := drain.CheckReason(r.Members[failures].After); err != nil {
			t.Errorf("the new node's hold: %v", err)
		}
	}
}

func TestSizes(t *testing.T) {
	r := newRun(memory, "epyc")
	f := r.Members[0].Facts
	if mib, order := r.dataMiB(f, memory), r.order(f); mib != 195750 || order != 83136 {
		t.Errorf("a node of 256 GiB tests %d MiB, and a matrix of %d", mib, order)
	}
	for _, test := range racks.BurnInTests {
		if limit := r.timeLimit(f, test); limit > time.Hour {
			t.Errorf("by default, the %s test is not a short job: %s", test, limit)
		}
	}
	if r.Size = "8M"; r.dataMiB(f, disk) != 8 || r.order(f) != 960 {
		t.Errorf("with a size: %d MiB, and a matrix of %d", r.dataMiB(f, disk), r.order(f))
	}
}

func TestOnlyAFigureIsAPass(t *testing.T) {
	now := time.Now()
	j := job{Limit: time.Hour, Started: now.Add(-time.Minute)}
	for _, line := range []string{"", "figure", "figure 0", "figure -1", "figure nan", "figure inf", "sh: awk: not found", "passed"} {
		if got := j.outcome(line, now); got.Verdict != Untested {
			t.Errorf("%q: %+v", line, got)
		}
	}
	if got := j.outcome("", now.Add(time.Hour)); got.Verdict != Failed {
		t.Errorf("killed at its limit: %+v", got)
	}
}
