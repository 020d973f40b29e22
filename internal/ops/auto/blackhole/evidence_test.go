package blackhole

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// play hands an array's tasks to whichever slot is free first, as the scheduler does, and judges after each minute.
// It gives the nodes that were named, and how many tasks had failed by the first verdict.
func play(nodes, tasks int, length time.Duration, kinds map[string]string, fails func(node, task int) bool) (named []string, failures int) {
	start := time.Unix(1e9, 0)
	free := slices.Repeat([]time.Time{start}, 4*nodes)
	if kinds == nil {
		kinds = map[string]string{}
	}
	for node := range nodes {
		kinds[fmt.Sprint("n", node)] += ""
	}
	var all []run
	var known []time.Time // when each becomes evidence
	for task := 1; task <= tasks; task++ {
		slot := slices.Index(free, slices.MinFunc(free, time.Time.Compare))
		r := run{node: fmt.Sprint("n", slot%nodes), family: "ada solve", id: 1, task: task, started: free[slot], failed: fails(slot%nodes, task)}
		took := length + time.Duration(task*37%1000)*length/2000
		if r.failed {
			took = 2 * time.Second
		}
		all, known, free[slot] = append(all, r), append(known, r.started.Add(min(took, quick))), r.started.Add(took)
	}
	for now := start; now.Before(slices.MaxFunc(free, time.Time.Compare).Add(time.Minute)); now = now.Add(time.Minute) {
		var runs []run
		failed := 0
		for i, r := range all {
			if !known[i].After(now) {
				if runs = append(runs, r); r.failed {
					failed++
				}
			}
		}
		for _, found := range findBlackHoles(runs, kinds, func(string) bool { return false }) {
			if named == nil {
				failures = failed
			}
			named = append(named, found.node)
		}
	}
	slices.Sort(named)
	return slices.Compact(named), failures
}

func TestWhichNodesAreNamed(t *testing.T) {
	for _, c := range []struct {
		name   string
		nodes  int
		length time.Duration
		kinds  map[string]string
		fails  func(node, task int) bool
		want   []string
	}{
		{"one node fails short tasks", 10, 10 * time.Second, nil, func(node, _ int) bool { return node == 3 }, []string{"n3"}},
		{"its peers' tasks are still running", 10, time.Hour, nil, func(node, _ int) bool { return node == 9 }, []string{"n9"}},
		{"one of two nodes", 2, 10 * time.Second, nil, func(node, _ int) bool { return node == 1 }, []string{"n1"}},
		{"two do not hide each other", 10, 10 * time.Second, nil, func(node, _ int) bool { return node < 2 }, []string{"n0", "n1"}},
		{"it turns bad midway", 10, 10 * time.Second, nil, func(node, task int) bool { return node == 3 && task > 300 }, []string{"n3"}},
		{"the script fails everywhere", 10, time.Minute, nil, func(int, int) bool { return true }, nil},
		{"the array's tail is bad, and one node eats it", 10, 20 * time.Minute, nil, func(_, task int) bool { return task > 60 }, nil},
		{"a stretch of it is bad", 10, 10 * time.Minute, nil, func(_, task int) bool { return task > 60 && task < 900 }, nil},
		{"it works on a few nodes only", 10, 10 * time.Second, nil, func(node, _ int) bool { return node > 2 }, nil},
		{"it fails on all of an older model", 10, 10 * time.Second, map[string]string{"n0": "old", "n1": "old"}, func(node, _ int) bool { return node < 2 }, nil},
		{"it fails on one of that model", 10, 10 * time.Second, map[string]string{"n0": "old", "n1": "old"}, func(node, _ int) bool { return node == 0 }, []string{"n0"}},
	} {
		named, failures := play(c.nodes, 1000, c.length, c.kinds, c.fails)
		if !slices.Equal(named, c.want) {
			t.Errorf("%s: named %v, want %v", c.name, named, c.want)
		}
		// Four slots fail 120 tasks a minute.
		if most := 130 * len(c.want); failures > most {
			t.Errorf("%s: %d tasks failed before the verdict, want at most a round's worth, %d", c.name, failures, most)
		}
	}
}

func TestJobsThatFailAtRandomDrainNothing(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		rate := random.Float64()
		if named, _ := play(2+random.IntN(12), 1000, 30*time.Second, nil, func(int, int) bool { return random.Float64() < rate }); named != nil {
			t.Errorf("seed %d: %v named, at a failure rate of %.2f", seed, named, rate)
		}
	}
}

func TestAWorkflowsJobsAreOneFamily(t *testing.T) {
	if family("ada", "align.17.sh") != family("ada", "align.204.sh") || family("ada", "align") == family("ada", "sort") || family("ada", "align") == family("grace", "align") {
		t.Error("a family is one user's jobs whose names differ only in digits")
	}
}
