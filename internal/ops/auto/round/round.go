// Package round is what an automatic step is given: the cluster as it stood when the round began, and ways to say what it did.
package round

import (
	"context"
	"fmt"
	"time"

	"muster/internal/nodestate"
	"muster/internal/state/holds"
	"muster/internal/state/machines"
	"muster/internal/state/rounds"
	"muster/racks"
	"muster/services/health"
	sge "muster/sge-port"
)

// Step does what is due, and never waits for a node: it keeps its place in a file, and goes on in a later round.
// In a dry run it changes nothing, but calls Record as if it had.
type Step func(context.Context, *Round) error

// Node is a node with what qmaster, the holds and the marks of nodes that are off say of it.
type Node struct {
	*racks.Node
	State nodestate.Node
	Holds holds.List // none if it has been enabled with qmod
}

// Plain leaves out what is known of the nodes.
func Plain(nodes []Node) (plain []*racks.Node) {
	for _, node := range nodes {
		plain = append(plain, node.Node)
	}
	return plain
}

// Round is one pass of all the steps. There is none while qmaster does not answer, or during an outage.
type Round struct {
	Site   *racks.Site
	Now    time.Time
	DryRun bool
	// Nodes are those that run jobs, without any that has been added or renamed since the last apply.
	// A step that changes one's holds or power calls Refresh, for the steps behind it.
	Nodes   []Node
	Waiting []sge.Job

	Last *rounds.Last      // as the round will leave it
	Say  func(line string) // the log
}

// Refresh asks qmaster about the nodes.
func (r *Round) Refresh(ctx context.Context) error {
	tracker, err := machines.Read(r.Site)
	if err != nil {
		return err
	}
	held, err := holds.Read(r.Site)
	if err != nil {
		return err
	}
	nodes, _ := racks.SplitByJobs(r.Site.Nodes)
	report := nodestate.Collect(ctx, r.Site, nodes, nodestate.AskQueues|nodestate.AskSensors|nodestate.AskReasons|nodestate.AskOff)
	if report.SchedulerErr != nil {
		return NoScheduler{report.SchedulerErr}
	} else if report.OffErr != nil {
		return report.OffErr
	}
	applied := tracker.Applied()
	r.Nodes, r.Waiting = nil, report.Waiting
	for i, node := range nodes {
		state := report.Nodes[i]
		if !state.Queue.Disabled {
			delete(held, node.Name)
		}
		if state.Queue.Listed && node.HasMAC(applied[node.Name].MAC) {
			r.Nodes = append(r.Nodes, Node{node, state, held[node.Name]})
		}
	}
	return nil
}

// NoScheduler wraps the error of a qmaster that does not answer.
type NoScheduler struct{ error }

// Record adds an act and its reason to the nodes' histories, and to the log.
func (r *Round) Record(nodes []*racks.Node, kind, text string) error {
	return r.RecordEvent(nodes, health.Event{Kind: kind, Text: text})
}

// RecordEvent is Record for an event with more parts.
func (r *Round) RecordEvent(nodes []*racks.Node, event health.Event) error {
	if len(nodes) == 0 {
		return nil
	}
	r.Say(fmt.Sprintf("%s: %s: %s", racks.Fold(nodes), event.Kind, event.Text))
	if r.DryRun {
		return nil
	}
	return health.NoteEvent(r.Site, nodes, event)
}

// mostUnsent bounds a mail, and the file while mail fails.
const mostUnsent = 500

// Tell adds a paragraph to the admin's mail, which goes when the round ends. Its first line may become the subject.
func (r *Round) Tell(text string) error {
	r.TellUser(r.Site.Nagios.Email, text)
	return r.Save()
}

// TellUser is Tell for an account of the head or a plain address. The caller saves the round.
func (r *Round) TellUser(address, text string) {
	if r.Last.Unsent == nil {
		r.Last.Unsent = map[string][]string{}
	}
	switch unsent := r.Last.Unsent[address]; {
	case len(unsent) < mostUnsent:
		r.Last.Unsent[address] = append(unsent, text)
	case len(unsent) == mostUnsent:
		r.Last.Unsent[address] = append(unsent, "There is more than fits into one mail. `muster job` and `muster health history` have it all.")
	}
}

// TellOnce is Tell for a state that lasts, and `auto status` shows it meanwhile. Each round gives the topic's text, or "" once it is over.
func (r *Round) TellOnce(topic, text string) error {
	_, told := r.Last.Standing[topic]
	if text == "" {
		delete(r.Last.Standing, topic)
		return nil
	}
	if r.Last.Standing == nil {
		r.Last.Standing = map[string]string{}
	}
	if r.Last.Standing[topic] = text; told {
		return nil
	}
	r.Say(text)
	return r.Tell(text)
}

// Save writes Last.
func (r *Round) Save() error {
	if r.DryRun {
		return nil
	}
	return r.Site.State.Rounds().Write(r.Last)
}
