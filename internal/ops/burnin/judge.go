package burnin

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/ops/burnin/newnodes"
	"muster/internal/ops/drain"
	"muster/racks"
)

// Units gives the unit of each test's figure.
var Units = map[string]string{memory: "MB/s", disk: "MB/s", hpl: "GFlops", network: "MB/s"}

// tolerances say by how many percent a node may be under the median of its peers.
var tolerances = map[string]int{memory: 15, disk: 30, hpl: 10, network: 20}

// peers has one test's figures by class, in ascending order.
type peers map[string][]float64

// median is the higher of two in the middle, so that of two nodes the slower is named.
func (p peers) median(class string) float64 {
	if figures := p[class]; len(figures) > 0 {
		return figures[len(figures)/2]
	}
	return 0
}

func (r *run) isSlow(test string, figure, median float64) bool {
	return figure < median*float64(100-cmp.Or(r.Tolerance, tolerances[test]))/100
}

// peersOf gives the run's figures, and those with which other machines last passed.
func (p *progress) peersOf(r *run, test string) peers {
	found, measured := peers{}, map[string]bool{}
	for _, m := range r.Members {
		figure := m.Outcomes[test].Figure
		if test == network {
			figure = m.bestLink()
		}
		// A partner that has met only the node under test may have been slowed by it.
		if measured[m.MAC] = figure > 0 && (!m.Partner || len(m.Links) > 1); measured[m.MAC] {
			class := r.class(m.Facts, test)
			found[class] = append(found[class], figure)
		}
	}
	for mac, result := range p.Results {
		for _, outcome := range result.Outcomes {
			if outcome.Test == test && outcome.Verdict == Passed && !measured[mac] {
				found[outcome.Class] = append(found[outcome.Class], outcome.Figure)
			}
		}
	}
	for _, figures := range found {
		slices.Sort(figures)
	}
	return found
}

// outcome gives the final verdict on one test.
func (r *run) outcome(m *member, test string, peers peers, members map[string]*member) Outcome {
	outcome, has := m.Outcomes[test]
	if !has && m.Stopped != "" {
		outcome = Outcome{Verdict: Untested, Detail: m.Stopped}
	} else if !has {
		outcome = networkOutcome(m, members)
	}
	if outcome.Test = test; outcome.Verdict != Passed {
		return outcome
	}
	outcome.Unit, outcome.Class = Units[test], r.class(m.Facts, test)
	outcome.Median, outcome.Peers = peers.median(outcome.Class), len(peers[outcome.Class])-1
	if !r.isSlow(test, outcome.Figure, outcome.Median) {
		return outcome
	}
	outcome.Verdict = Slow
	outcome.Detail = fmt.Sprintf("%s %s, %.0f%% of its peers' %s", Number(outcome.Figure), outcome.Unit, 100*outcome.Figure/outcome.Median, Number(outcome.Median))
	isFast := func(l link) bool { return !r.isSlow(network, members[l.With].bestLink(), outcome.Median) }
	if test == network && !slices.ContainsFunc(m.Links, isFast) {
		outcome.Detail += "; the slow end may be " + m.Links[0].With
	}
	return outcome
}

// judge records each node's result, and the hold that it is to keep.
func (p *progress) judge(r *run, site *racks.Site, now time.Time) {
	members, peersByTest := r.byName(), map[string]peers{}
	for _, test := range r.Tests {
		peersByTest[test] = p.peersOf(r, test)
	}
	results := map[*member]Result{}
	failedInService := 0
	for _, m := range slices.DeleteFunc(slices.Clone(r.Members), func(m *member) bool { return m.Partner }) {
		result := Result{Node: m.Name, Ended: now}
		for _, test := range r.Tests {
			result.Outcomes = append(result.Outcomes, r.outcome(m, test, peersByTest[test], members))
		}
		result.sumUp()
		if results[m] = result; result.Verdict == Failed && m.Before == "" {
			failedInService++
		}
	}
	// When many nodes that were in service fail at once, the fault is more likely in the head or the network.
	tooMany := failedInService > site.Auto.Limit(len(site.Nodes))
	ranAll := !slices.ContainsFunc(site.BurnIn.Tests, func(test string) bool { return !slices.Contains(r.Tests, test) })
	for m, result := range results {
		m.After = holdAfter(m.Before, result, ranAll, tooMany)
		result.Held = m.After != "" && m.Stopped != resumed
		p.Results[m.MAC] = result
	}
	r.Judged = true
}

// sumUp gives the node the verdict of its worst test.
func (r *Result) sumUp() {
	r.Verdict = Passed
	for _, verdict := range []string{Failed, Slow, Untested} {
		var details []string
		testsOf := map[string][]string{}
		for _, outcome := range r.Outcomes {
			if outcome.Verdict != verdict {
				continue
			} else if testsOf[outcome.Detail] == nil {
				details = append(details, outcome.Detail)
			}
			testsOf[outcome.Detail] = append(testsOf[outcome.Detail], outcome.Test)
		}
		for i, detail := range details {
			details[i] = strings.Join(testsOf[detail], ", ") + ": " + detail
		}
		if len(details) > 0 {
			r.Verdict, r.Cause = verdict, strings.Join(details, "; ")
			return
		}
	}
}

// holdAfter gives the reason of the hold that a node keeps, or "" to release it. before is that of the one it had.
func holdAfter(before string, result Result, ranAll, tooMany bool) string {
	switch {
	case before == "" && (result.Verdict != Failed || tooMany), result.Verdict == Passed && ranAll:
		return ""
	case result.Verdict == Failed:
		return drain.FitReason("failed its burn-in: " + result.Cause)
	case result.Verdict == Slow:
		return drain.FitReason("slow in its burn-in: " + result.Cause)
	case result.Verdict == Untested && (before == newnodes.Reason || strings.HasPrefix(before, untestedReason)):
		return drain.FitReason(untestedReason + result.Cause)
	}
	return before
}

const untestedReason = "new hardware, not fully tested: "

// Number writes a figure with three digits, or all those before its point.
func Number(figure float64) string {
	if figure >= 100 {
		return strconv.FormatFloat(figure, 'f', 0, 64)
	}
	return strconv.FormatFloat(figure, 'g', 3, 64)
}

// String is the line of the node's history.
func (r Result) String() string {
	var figures []string
	for _, outcome := range r.Outcomes {
		if outcome.Figure > 0 {
			figures = append(figures, outcome.Test+" "+Number(outcome.Figure)+" "+outcome.Unit)
		} else if outcome.Verdict == Skipped {
			figures = append(figures, outcome.Test+" "+Skipped)
		}
	}
	line := strings.TrimSuffix(r.Verdict+": "+r.Cause, ": ")
	if len(figures) > 0 {
		line += " (" + strings.Join(figures, ", ") + ")"
	}
	if r.Held {
		line += "; it stays drained"
	}
	return line
}
