package blackhole

import (
	"cmp"
	"math"
	"slices"
	"time"

	"muster/racks"
)

// quick is the longest that a job runs if it fails at once. keep-failed.sh has it too.
const quick = 60 * time.Second

const (
	// fewestFailures is the shortest streak that is ever judged.
	fewestFailures = 5
	// mostJudged bounds a round's work when a script fails on every node. A black hole's streak is among the longest.
	mostJudged = 100
)

// run is one that has failed at once, or has got further: it has succeeded, or has been running for longer than quick.
type run struct {
	node     string
	family   string // runs of one family should fare alike
	id, task int
	started  time.Time
	failed   bool

	owner string
	how   string // it failed
}

// compare orders runs as they were submitted.
func (r run) compare(other run) int { return cmp.Or(r.id-other.id, r.task-other.task) }

// verdict is on a node that fails jobs which succeed elsewhere.
type verdict struct {
	node      string
	streak    []run
	successes int // of like runs on its peers
	peers     int
}

// findBlackHoles looks at each node's streak: the runs that have failed at once since the last that got further.
// kinds has a key for each node, which is the same for those that should run the same programs.
//
// A node that fails at once is always free, so it takes whatever comes next. A stretch of an array that would fail anywhere
// thus lands on one node, while the others finish earlier tasks well. So only the runs behind its first failure count as evidence.
func findBlackHoles(runs []run, kinds map[string]string, isOut func(node string) bool) (verdicts []verdict) {
	streaks, byFamily, kindSizes := streaksOf(runs), splitByFamily(runs), map[string]int{}
	for _, kind := range kinds {
		kindSizes[kind]++
	}
	// With a round each minute, jobs that fail at random get a sound node drained about once in ten weeks of nothing but such jobs.
	threshold := math.Log(1e-5 / float64(len(kinds)))
	longest := slices.DeleteFunc(racks.SortedKeys(streaks), isOut)
	slices.SortStableFunc(longest, func(a, b string) int { return len(streaks[b]) - len(streaks[a]) })
	for _, node := range longest[:min(len(longest), mostJudged)] {
		isPeer := func(other string) bool {
			return other != node && (kinds[other] == kinds[node] || kindSizes[kinds[node]] == 1)
		}
		found, chance := verdict{node: node, streak: streaks[node]}, 0.0
		for family, own := range splitByFamily(found.streak) {
			if peers := tallyPeers(byFamily[family], slices.MinFunc(own, run.compare), isPeer, streaks); peers.vouch() {
				chance += logChance(len(own), peers.failures, peers.successes)
				found.successes, found.peers = found.successes+peers.successes, max(found.peers, len(peers.sound))
			}
		}
		if chance < threshold {
			verdicts = append(verdicts, found)
		}
	}
	return verdicts
}

// streaksOf leaves out those that are too short to judge.
func streaksOf(runs []run) map[string][]run {
	lastGood := map[string]time.Time{}
	for _, r := range runs {
		if !r.failed && r.started.After(lastGood[r.node]) {
			lastGood[r.node] = r.started
		}
	}
	streaks := map[string][]run{}
	for _, r := range runs {
		if r.failed && r.started.After(lastGood[r.node]) {
			streaks[r.node] = append(streaks[r.node], r)
		}
	}
	for node, streak := range streaks {
		if len(streak) < fewestFailures {
			delete(streaks, node)
		}
	}
	return streaks
}

func splitByFamily(runs []run) map[string][]run {
	families := map[string][]run{}
	for _, r := range runs {
		families[r.family] = append(families[r.family], r)
	}
	return families
}

// tally is how a family has fared on a node's peers.
type tally struct {
	successes, failures int
	// sound are the peers on which it got further, and failing those that are in a streak themselves.
	sound, failing map[string]bool
}

// vouch says that the family works on most nodes. The failures of the other black holes then say nothing about it.
func (t tally) vouch() bool { return len(t.sound) > len(t.failing) }

func tallyPeers(family []run, first run, isPeer func(string) bool, streaks map[string][]run) tally {
	t := tally{sound: map[string]bool{}, failing: map[string]bool{}}
	for _, r := range family {
		switch {
		case !isPeer(r.node) || r.compare(first) < 0:
		case streaks[r.node] != nil:
			if r.failed {
				t.failing[r.node] = true
			}
		case r.failed:
			t.failures++
		default:
			t.successes, t.sound[r.node] = t.successes+1, true
		}
	}
	return t
}

// logChance is that of so many failures in a row on a node that is like its peers, by Laplace's rule of succession.
func logChance(streak, failures, successes int) (sum float64) {
	for i := range streak {
		sum += math.Log(float64(failures+i+1) / float64(failures+successes+i+2))
	}
	return sum
}
