// Package nodestate joins what the network, the scheduler and Ganglia say of each node.
package nodestate

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	ganglia "muster/ganglia-freebsd"
	"muster/internal/service"
	"muster/racks"
	sge "muster/sge-port"
)

// The scheduler's view of a node, in a word.
const (
	Idle      = "idle"
	Busy      = "busy" // runs a job
	Drained   = "drained"
	Alarm     = "alarm" // over a load threshold, so it takes no new job
	Error     = "error"
	ExecdDown = "execd-down"
	Absent    = "absent"  // not in the scheduler
	Unknown   = "unknown" // qmaster does not answer, or was not asked
)

// States are the words that select nodes.
var States = []string{"reachable", "unreachable", Idle, Busy, Drained, Alarm, Error, ExecdDown, Absent, Unknown, "unmonitored"}

// probesAtOnce stays below the usual limit of 1,024 open files.
const probesAtOnce = 900

// Node is one node's state.
type Node struct {
	Name      string    `json:"name"`
	Probed    bool      `json:"probed"`    // if not, Reachable is false for want of knowing
	Reachable bool      `json:"reachable"` // its sshd accepts a connection
	Scheduler string    `json:"scheduler"`
	Reason    string    `json:"reason"` // why it is drained, or what its health sensor finds
	Slots     int       `json:"slots"`
	Used      int       `json:"slots_used"`
	Jobs      []sge.Job `json:"jobs"`
	Load      *float64  `json:"load"` // over a minute; nil if Ganglia does not hear the node

	Ganglia ganglia.Host `json:"-"`
}

// Report is the state of some nodes. A source that is down leaves its part unknown.
type Report struct {
	Nodes                    []Node // in the order asked for
	Waiting                  []sge.Job
	SchedulerErr, GangliaErr error
	NotProbed                error // why nothing was asked; see Unprobed
}

// Collect asks all sources at once, on any machine. A command that only reports checks first that it is on the head.
func Collect(ctx context.Context, site *racks.Site, nodes []*racks.Node) Report {
	report := Report{Nodes: make([]Node, len(nodes))}
	var scheduler sge.State
	var metrics map[netip.Addr]ganglia.Host
	var sources sync.WaitGroup
	if site.Services.Scheduler {
		sources.Go(func() { scheduler, report.SchedulerErr = sge.CellOf(site).State(ctx) })
	}
	if site.Services.Ganglia {
		sources.Go(func() { metrics, report.GangliaErr = ganglia.Read(ctx) })
	}
	execdListens := make([]bool, len(nodes))
	var probes errgroup.Group
	probes.SetLimit(probesAtOnce)
	for i, node := range nodes {
		probes.Go(func() error {
			report.Nodes[i].Reachable = service.Listening(node.IP, 22)(ctx) == nil
			execdListens[i] = report.Nodes[i].Reachable && service.Listening(node.IP, sge.ExecdPort)(ctx) == nil
			return nil
		})
	}
	_ = probes.Wait()
	sources.Wait()

	report.Waiting = scheduler.Waiting
	for i, node := range nodes {
		state := &report.Nodes[i]
		host, listed := scheduler.Hosts[node.Name]
		state.Name, state.Slots, state.Used, state.Jobs = node.Name, host.Slots, host.Used, append([]sge.Job{}, host.Jobs...)
		if state.Scheduler = schedulerWord(host, listed, execdListens[i]); report.SchedulerErr != nil {
			state.Scheduler = Unknown
		}
		state.Probed, state.Ganglia = true, metrics[node.IP]
		if load, heard := state.Ganglia.Number("load_one"); heard {
			state.Load = &load
		}
	}
	report.SchedulerErr = cmp.Or(report.SchedulerErr, explain(ctx, site, report.Nodes, scheduler.Hosts))
	return report
}

// schedulerWord trusts the port over qmaster, which takes a minute to miss an execd.
func schedulerWord(host sge.Host, listed, execdListens bool) string {
	switch {
	case !listed:
		return Absent
	case !execdListens || strings.Contains(host.Flags, "u"):
		return ExecdDown
	case strings.ContainsAny(host.Flags, "Ec"):
		return Error
	case strings.ContainsAny(host.Flags, "dDsSC"):
		return Drained
	case strings.ContainsAny(host.Flags, "aA"):
		return Alarm
	case len(host.Jobs) > 0:
		return Busy
	}
	return Idle
}

// CheckState refuses a word that is not among States.
func CheckState(word string) error {
	if !slices.Contains(States, word) {
		return fmt.Errorf("%q is not a state; the states are %s", word, strings.Join(States, ", "))
	}
	return nil
}

// Is says whether the node is in one of States. It fails if the source that would know is down.
func (r Report) Is(node Node, word string) (bool, error) {
	if r.NotProbed != nil && word != Unknown {
		return false, r.NotProbed
	}
	switch word {
	case "reachable", "unreachable":
		return node.Reachable == (word == "reachable"), nil
	case "unmonitored":
		return node.Load == nil, r.GangliaErr
	case Unknown:
		return node.Scheduler == word, nil
	}
	return node.Scheduler == word, r.SchedulerErr
}
