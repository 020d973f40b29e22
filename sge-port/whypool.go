package sge

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"muster/racks"
	"muster/racks/nodeset"
)

// pool is where the jobs of one kind may run.
type pool struct {
	key     string
	refusal verdict // if that is nowhere
	// all is each node with a queue for them, and usable each with such a queue in service.
	all, usable []node
	asleep      []node    // would be usable, if power saving started them
	out         []string  // why the others are not
	totals      resources // of the cluster, as a usable queue reports them
}

// node is a host's queues together, since the host's own slots bound them.
type node struct {
	name        string
	slots, used int
	// memory is 0 for a node that has never reported, which may have any.
	memory, booked float64
}

func (e *explainer) poolOf(ctx context.Context, cell Cell, job request) (*pool, error) {
	selectors := e.selectors(job)
	outlasted := 0
	for _, limit := range e.timeLimits {
		if job.outlasts(limit) {
			outlasted++
		}
	}
	key := fmt.Sprintf("%q %s %s %d", selectors, job.Project, job.Environment.Name, outlasted)
	if known := e.pools[key]; known != nil {
		return known, nil
	}
	queues, err := e.selectQueues(ctx, cell, selectors)
	if err != nil {
		return nil, fmt.Errorf("job %d: %w", job.ID, err)
	}
	found := &pool{key: key}
	e.pools[key] = found
	if len(e.Instances) == 0 {
		found.refusal = never("the cluster has no node for jobs.")
	} else if len(queues) == 0 {
		found.refusal = never("no node matches its %s.\nSubmit it again without what no node has; `qhost -F` shows what they do have.", describeSelectors(job, selectors))
	} else if queues, found.refusal = e.rules.admitted(job, queues); len(queues) > 0 {
		open, asleep := e.splitAsleep(queues)
		open, found.out = inService(e.afterWindows(open))
		found.asleep = e.byNode(asleep)
		if found.all, found.usable = e.byNode(queues), e.byNode(open); len(open) > 0 {
			found.totals = open[0].Resources
		}
	}
	return found, nil
}

// selector is an option of qselect's.
type selector struct{ option, name, value string }

var (
	// totalOf gives the most that each of these load values can ever be.
	totalOf = map[string]string{"virtual_free": "virtual_total", "swap_free": "swap_total"}
	// passing matches the values that change with the load, and those that other checks cover.
	passing = regexp.MustCompile(`^(h_rt|mem_free|cpu|slots|m_topology_inuse|swap_r.*|.*load_.*|.*_used|` + bookedMemory + "|" + longSlots + `)$`)
	// queueLimit matches such limits as h_vmem and s_cpu.
	queueLimit = regexp.MustCompile(`^[hs]_[a-z]+$`)
)

// selectors gives the requests that a queue either always meets, or never.
func (e *explainer) selectors(job request) (list []selector) {
	if len(job.Queues) > 0 {
		list = append(list, selector{"-q", "", strings.Join(job.Queues, ",")})
	}
	for _, asked := range job.Asked {
		switch {
		case totalOf[asked.Name] != "":
			list = append(list, selector{"-l", totalOf[asked.Name], asked.Value})
		case passing.MatchString(asked.Name), e.consumables[asked.Name]:
		case queueLimit.MatchString(asked.Name) && !e.rules.someQueueLimits(asked.Name):
		default:
			list = append(list, selector{"-l", asked.Name, asked.Value})
		}
	}
	return list
}

func (r rules) someQueueLimits(name string) bool {
	for _, queue := range r.queues {
		if !strings.EqualFold(queue.get(name), "INFINITY") {
			return true
		}
	}
	return false
}

func (s selector) argument() string { return strings.TrimPrefix(s.name+"="+s.value, "=") }

// describeSelectors uses the job's own words.
func describeSelectors(job request, selectors []selector) string {
	var words []string
	for _, s := range selectors {
		for free, total := range totalOf {
			if s.name == total && job.Asked.has(free) {
				s.name = free
			}
		}
		words = append(words, s.option, s.argument())
	}
	return strings.Join(words, " ")
}

var plainTarget = regexp.MustCompile(`^[\w.-]+(@[\w.-]+)?$`)

// plainMatch stands in for qselect where a name has no pattern or host group, as in a job for each of a thousand nodes.
func (s selector) plainMatch() func(instance) bool {
	queue, host, _ := strings.Cut(s.value, "@")
	switch {
	case !plainTarget.MatchString(s.value):
	case s.option == "-q":
		return func(q instance) bool { return q.queue() == queue && (host == "" || q.node() == shortName(host)) }
	case s.name == "hostname":
		name := shortName(s.value)
		return func(q instance) bool { return q.node() == name }
	}
	return nil
}

func (e *explainer) selectQueues(ctx context.Context, cell Cell, selectors []selector) ([]instance, error) {
	argv, tests := []string{"qselect"}, []func(instance) bool{}
	for _, s := range selectors {
		if test := s.plainMatch(); test != nil {
			tests = append(tests, test)
		} else {
			argv = append(argv, s.option, s.argument())
		}
	}
	key := strings.Join(argv, " ")
	if _, asked := e.selected[key]; !asked {
		e.selected[key] = slices.DeleteFunc(slices.Clone(e.Instances), func(q instance) bool { return q.Flags.orphaned() })
		if len(argv) > 1 {
			out, err := cell.Run(ctx, argv...)
			// When nothing matches, qselect fails with no message or with these.
			if err != nil && !strings.HasSuffix(err.Error(), "exit status 1") && !strings.Contains(err.Error(), "no queues remaining") {
				return nil, err
			}
			names := setOf(strings.Fields(out))
			e.selected[key] = slices.DeleteFunc(e.selected[key], func(q instance) bool { return !names[q.Name] })
		}
	}
	var queues []instance
	for _, q := range e.selected[key] {
		if !slices.ContainsFunc(tests, func(matches func(instance) bool) bool { return !matches(q) }) {
			queues = append(queues, q)
		}
	}
	return queues, nil
}

func (e *explainer) byNode(queues []instance) []node {
	var nodes []node
	places := map[string]int{}
	for _, q := range queues {
		place, seen := places[q.node()]
		if !seen {
			place, places[q.node()], nodes = len(nodes), len(nodes), append(nodes, node{name: q.node(), memory: q.Resources.amount("mem_total")})
		}
		nodes[place].slots += q.Slots
		nodes[place].used += min(q.Used, q.Slots)
	}
	for i := range nodes {
		n, held := &nodes[i], 0
		for _, job := range e.jobsOn[n.name] {
			held, n.booked = held+job.Slots, n.booked+job.amount(bookedMemory)*float64(job.Slots)
		}
		if left := e.counters[n.name]; left.has("slots") {
			free := min(n.slots-n.used, max(int(left.amount("slots")), 0))
			n.slots = min(n.slots, int(left.amount("slots"))+held)
			n.used = n.slots - free
		}
	}
	return nodes
}

// inService separates the queues that take jobs from the others, of which it gives a line for each cause.
func inService(queues []instance) (usable []instance, out []string) {
	nodes := map[string][]string{}
	for _, q := range queues {
		cause := "closed by the admin"
		switch {
		case q.Flags.InService():
			usable = append(usable, q)
			continue
		case q.Flags.Lost():
			cause = "down"
		case q.Flags.Failed() || q.Flags.LoadAlarm():
			cause = "faulty"
		}
		nodes[cause] = append(nodes[cause], q.node())
	}
	for _, cause := range racks.SortedKeys(nodes) {
		out = append(out, nodeset.Fold(nodes[cause])+": "+cause)
	}
	return usable, out
}
