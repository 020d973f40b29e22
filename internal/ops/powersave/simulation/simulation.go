// Package simulation runs a made-up load on a model of a cluster and its scheduler. Only the model is its own: plan.Decide switches the nodes.
package simulation

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"muster/internal/ops/powersave/plan"
	sge "muster/sge-port"
)

const (
	tick  = 20 * time.Second
	never = time.Duration(math.MaxInt64)
	// HaltTime is from the order to shut down until a node can be started: a round finds it off, and the next finds that qmaster has missed it.
	HaltTime = 2 * time.Minute
	// mostOvertime ends a run in which jobs are left waiting.
	mostOvertime = 30 * day
)

// Options describe the cluster and its settings.
type Options struct {
	Nodes, Days int
	BootTime    time.Duration
	Idle        time.Duration // nodes are always on if zero
	Spare       int
	Spread      bool // as Grid Engine does with pack = false
}

// Switch is one node going off or on.
type Switch struct {
	Node   int
	At     time.Duration
	On     bool
	Reason string
	Jobs   int // that it was running
}

// Result is of the Days, but for the waits of jobs that started after them.
type Result struct {
	Waits     []time.Duration // of each job, or of an array's first task
	Unstarted int
	// Off is the node-time with no power, and Unused that with no job, whether off or on.
	Off, Unused time.Duration
	Switches    []Switch
}

type node struct {
	plan.Node
	number, gpus, gpusUsed int
	tasks                  []task
	// readyAt ends a boot or a shutdown.
	readyAt, emptyAt, reservedAt, nextEnd time.Duration
}

type simulation struct {
	Options
	Result
	now    time.Duration
	nodes  []*node
	byName map[string]*node
	queue  []*waiting
	stalls plan.Stalls
	free   int // slots
	held   [users]int
}

func (s *simulation) clock() time.Time { return time.Unix(0, 0).Add(s.now) }

// Run goes on until the days are over and every job has started.
func Run(options Options, jobs []Job) Result {
	s := &simulation{Options: options, Result: Result{Waits: make([]time.Duration, len(jobs))}, byName: map[string]*node{}}
	for i := range options.Nodes {
		n := &node{number: i, Node: plan.Node{Name: strconv.Itoa(i), Kind: "plain", State: plan.Idle, Since: s.clock(), Slots: Cores, Saves: true}}
		if i%gpuEvery == gpuEvery-1 {
			n.Kind, n.Rank, n.gpus = "gpu", 1, gpus
		}
		s.nodes, s.byName[n.Name] = append(s.nodes, n), n
	}
	length, next := time.Duration(options.Days)*day, 0
	for ; s.now < length || (next < len(jobs) || len(s.queue) > 0) && s.now < length+mostOvertime; s.now += tick {
		changed := s.advance(s.now < length)
		for ; next < len(jobs) && jobs[next].Submit <= s.now; next++ {
			job := jobs[next]
			s.queue, changed = append(s.queue, &waiting{Job: job, id: next + 1, kind: fmt.Sprint(job.User, job.Slots, job.GPU)}), true
		}
		if changed && len(s.queue) > 0 {
			s.schedule()
		}
		if options.Idle > 0 && s.now%time.Minute == 0 {
			s.round(s.now < length)
		}
	}
	s.Unstarted = len(s.queue)
	return s.Result
}

// advance says whether the scheduler has anything new to work with.
func (s *simulation) advance(counts bool) (changed bool) {
	for _, n := range s.nodes {
		changed = s.endTasks(n) || changed
		if n.State == plan.Starting && s.now >= n.readyAt {
			n.State, changed = plan.Busy, true // the next round starts its idle time
		} else if n.State == plan.Halting && s.now >= n.readyAt {
			n.State, n.Since = plan.Asleep, s.clock()
		}
		if counts && n.State == plan.Asleep {
			s.Off += tick
		}
		if counts && n.Used == 0 {
			s.Unused += tick
		}
	}
	return changed
}

// round does what powersave.Step does. Like that, it sees the nodes only once a minute.
func (s *simulation) round(counts bool) {
	cluster := plan.Cluster{Now: s.clock(), Idle: s.Idle, Spare: s.Spare, Stalls: s.stalls, Demand: s.demand(), Nodes: make([]plan.Node, 0, len(s.nodes))}
	for _, n := range s.nodes {
		if n.State == plan.Idle && n.Used > 0 {
			n.State = plan.Busy
		} else if n.State == plan.Busy && n.Used == 0 {
			n.State, n.Since = plan.Idle, s.clock()
		}
		cluster.Nodes = append(cluster.Nodes, n.Node)
	}
	decision := plan.Decide(cluster)
	s.stalls = decision.Stalls
	turn := func(n *node, state plan.State, length time.Duration, reason string) {
		if n.State, n.Since, n.readyAt = state, s.clock(), s.now+length; counts {
			s.Switches = append(s.Switches, Switch{n.number, s.now, state == plan.Starting, reason, len(n.tasks)})
		}
	}
	for _, name := range decision.Needed {
		s.byName[name].Since = s.clock()
	}
	for _, wake := range decision.Wake {
		turn(s.byName[wake.Node], plan.Starting, s.BootTime, wake.Reason)
	}
	for _, name := range decision.Sleep {
		turn(s.byName[name], plan.Halting, HaltTime, "")
	}
}

func (s *simulation) demand() (demand sge.Demand) {
	if len(s.queue) == 0 {
		return demand
	}
	pool := &sge.Pool{Offers: make([]sge.Offer, 0, len(s.nodes))}
	for _, n := range s.nodes {
		offer := sge.Offer{Node: n.Name, Slots: Cores, Used: n.Used}
		if n.gpus > 0 {
			offer.Total, offer.Free = map[string]float64{"gpu": float64(n.gpus)}, map[string]float64{"gpu": float64(n.gpus - n.gpusUsed)}
		}
		pool.Offers = append(pool.Offers, offer)
	}
	for _, job := range s.queue {
		need := sge.Need{
			ID: job.id, FirstTask: job.started, Kind: job.kind, Tasks: job.Tasks - job.started, Held: s.held[job.User],
			Pool: pool, Slots: job.Slots, OnOneNode: job.Slots <= Cores, Length: job.Limit,
		}
		if job.GPU {
			need.Resources = map[string]float64{"gpu": 1}
		}
		demand.Needs = append(demand.Needs, need)
	}
	return demand
}
