package simulation

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestNoFlappingAndNoStarvation(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 1))
		options := Options{
			Nodes: 16 + random.IntN(17), Days: 2, BootTime: time.Duration(1+random.IntN(8)) * time.Minute,
			Idle: time.Duration(5+random.IntN(40)) * time.Minute, Spare: random.IntN(3), Spread: seed%4 == 0,
		}
		result := Run(options, Workload(seed, options.Nodes, options.Days, 0.1+0.6*random.Float64()))
		if result.Unstarted > 0 || result.Off == 0 {
			t.Errorf("seed %d: %d jobs never started, and nodes were off for %s", seed, result.Unstarted, result.Off)
		}
		last := map[int]Switch{}
		for _, next := range result.Switches {
			before, switched := last[next.Node]
			least := options.BootTime + options.Idle
			if next.On && next.Reason == "as a spare" {
				least = options.Idle
			} else if next.On {
				least = HaltTime
			}
			if next.Jobs > 0 || switched && (before.On == next.On || next.At-before.At < least) {
				t.Fatalf("seed %d: %+v follows %+v", seed, next, before)
			}
			last[next.Node] = next
		}
	}
}

// On a cluster with room for every job, none waits for more than a shutdown, a round and a boot.
func TestAJobThatHasRoomWaitsForOneBoot(t *testing.T) {
	options := Options{Nodes: 64, Days: 2, BootTime: 3 * time.Minute, Idle: 10 * time.Minute}
	for seed := range uint64(6) {
		jobs := slices.DeleteFunc(Workload(seed, 16, options.Days, 0.2), func(job Job) bool { return job.GPU && job.Run > time.Hour })
		result := Run(options, jobs)
		if longest := slices.Max(result.Waits); result.Unstarted > 0 || longest < options.BootTime || longest > HaltTime+options.BootTime+2*time.Minute {
			t.Errorf("seed %d: the longest wait is %s, and %d jobs never started", seed, longest, result.Unstarted)
		}
	}
}

// The small jobs never leave the few nodes that they need empty, and never wake enough for the wide one.
func TestAStreamOfSmallJobsDoesNotStarveAWideOne(t *testing.T) {
	var jobs []Job
	wide := 0
	for at := time.Duration(0); at < day; at += 10 * time.Minute {
		if jobs = append(jobs, Job{Submit: at, Tasks: 1, Slots: 8, Run: time.Hour, Limit: time.Hour}); at == 6*time.Hour {
			wide, jobs = len(jobs), append(jobs, Job{Submit: at, User: 1, Tasks: 1, Slots: 16 * Cores, Run: time.Hour, Limit: time.Hour})
		}
	}
	result := Run(Options{Nodes: 16, Days: 1, BootTime: 3 * time.Minute, Idle: 10 * time.Minute}, jobs)
	if wait := result.Waits[wide]; result.Unstarted > 0 || wait > 70*time.Minute {
		t.Errorf("the wide job waited for %s, and %d jobs never started", wait, result.Unstarted)
	}
}
