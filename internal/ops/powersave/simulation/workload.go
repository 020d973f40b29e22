package simulation

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	day = 24 * time.Hour
	// Cores is of each node. One node in gpuEvery has gpus GPUs.
	Cores    = 32
	gpuEvery = 16
	gpus     = 2
	users    = 40
)

// Job is a job or an array. Times count from a Monday's midnight.
type Job struct {
	Submit       time.Duration
	User         int
	Tasks, Slots int
	GPU          bool
	Run, Limit   time.Duration
}

// pace is the rate of submissions, as a share of its peak on a weekday afternoon. Nights have a fifth of that, and weekends less by half.
func pace(at time.Duration) float64 {
	rate := 0.6 + 0.4*math.Cos((at.Hours()-14)*math.Pi/12)
	if at%(7*day) >= 5*day {
		rate /= 2
	}
	return rate
}

// newJob draws from a mix in which most jobs are small and short, and most core-hours go to a few that are wide or long.
func newJob(random *rand.Rand, nodes int) Job {
	job, median := Job{User: random.IntN(users), Tasks: 1, Slots: 1}, 20*time.Minute
	switch kind := random.Float64(); {
	case kind < 0.50:
	case kind < 0.75: // threads
		job.Slots, median = 4<<random.IntN(4), time.Hour
	case kind < 0.85:
		job.Tasks, median = 10<<random.IntN(6), 15*time.Minute
	case kind < 0.90:
		job.Slots, job.GPU, median = 8, true, time.Hour
	case kind < 0.995: // MPI
		job.Slots, median = Cores*min(2<<random.IntN(3), nodes/4), 2*time.Hour
	default:
		job.Slots, median = Cores*(nodes/4+random.IntN(nodes/4)), 2*time.Hour
	}
	job.Run = min(time.Duration(float64(median)*math.Exp(1.2*random.NormFloat64()))+time.Minute, 2*day)
	job.Limit = time.Duration(float64(job.Run) * (1.1 + 2*random.Float64()))
	return job
}

// Workload makes the jobs that would keep a share of the nodes' cores busy for so many days, in the order of their submission.
func Workload(seed uint64, nodes, days int, utilisation float64) (jobs []Job) {
	random := rand.New(rand.NewPCG(seed, 0))
	length := time.Duration(days) * day
	for left := utilisation * float64(nodes*Cores) * length.Hours(); left > 0; {
		job := newJob(random, nodes)
		if job.Submit = time.Duration(random.Int64N(int64(length))); random.Float64() < pace(job.Submit) {
			jobs, left = append(jobs, job), left-float64(job.Tasks*job.Slots)*job.Run.Hours()
		}
	}
	slices.SortFunc(jobs, func(a, b Job) int { return cmp.Compare(a.Submit, b.Submit) })
	return jobs
}
