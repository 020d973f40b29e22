// Package plan decides which nodes go off and which come on. It reads no clock or file and runs no program,
// so the simulation runs the same code as the head.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	sge "muster/sge-port"
)

// State is where a node stands. Nodes are given to jobs in this order. A node that is out of service is in no Cluster.
type State int

// The values of State.
const (
	Busy State = iota
	Idle
	Starting
	Asleep
	Halting // it can be started in a later round
)

// Node is a node that takes jobs, or that power saving can bring to take them.
type Node struct {
	Name string
	// Kind is the same for nodes that are alike. Those of a lower Rank are started first, and kept as spares.
	Kind  string
	Rank  int
	State State
	// Since is when an idle node was last used or needed, or when one that is asleep went off.
	Since       time.Time
	Slots, Used int
	Saves       bool      // the site lets it be switched off
	StaysOn     bool      // but not now
	Closes      time.Time // when its next maintenance window starts, if it has one
}

// Cluster is all that a decision depends on.
type Cluster struct {
	Now    time.Time
	Idle   time.Duration
	Spare  int
	Nodes  []Node
	Demand sge.Demand
	Stalls Stalls // from the last decision
	// OnlyForJobs leaves every node as it is, but for those that jobs need.
	OnlyForJobs bool
}

// Wake is a node to start. Reason follows the word "started".
type Wake struct{ Node, Reason string }

// Decision is what to do now.
type Decision struct {
	Wake   []Wake // the most urgent first
	Sleep  []string
	Needed []string // idle nodes that waiting jobs are counting on
	Stalls Stalls
}

// Decide places the waiting jobs on the nodes, those that are on first. It wakes the others that get a job, and enough to
// keep the spares. It puts to sleep those that have gone unused and unneeded for c.Idle, but for the spares.
func Decide(c Cluster) Decision {
	p := newPlacer(c)
	p.placeAll()
	decision := Decision{Stalls: p.stalls}
	var unused, sleepers []*host
	warm := 0
	for _, h := range p.order {
		// A spare that has taken a small job still counts, so that such jobs start no node.
		if h.Saves && h.State <= Starting && !h.reserved && 2*(h.Used+h.taken) < h.Slots {
			warm++
		}
		switch {
		case h.State == Asleep && h.job != 0:
			decision.Wake = append(decision.Wake, Wake{h.Name, fmt.Sprintf("for job %d", h.job)})
		case h.State == Asleep:
			sleepers = append(sleepers, h)
		case h.State == Idle && h.job != 0:
			decision.Needed = append(decision.Needed, h.Name)
		case h.State == Idle && h.Saves:
			unused = append(unused, h)
		}
	}
	for _, h := range sleepers {
		if !h.Saves {
			decision.Wake = append(decision.Wake, Wake{h.Name, "since power.saving.nodes no longer has it"})
		} else if warm < c.Spare && !c.OnlyForJobs && c.Now.Sub(h.Since) >= c.Idle {
			decision.Wake, warm = append(decision.Wake, Wake{h.Name, "as a spare"}), warm+1
		}
	}
	for _, h := range unused[min(c.Spare, len(unused)):] {
		if !h.StaysOn && !c.OnlyForJobs && c.Now.Sub(h.Since) >= c.Idle {
			decision.Sleep = append(decision.Sleep, h.Name)
		}
	}
	return decision
}

// inOrderOfUse puts first the idle nodes that were used last, so that the others get to sleep,
// and the sleepers that have been off longest, so that all are switched about as often.
func inOrderOfUse(hosts []*host) {
	slices.SortStableFunc(hosts, func(a, b *host) int {
		if order := cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(a.Rank, b.Rank)); order != 0 || a.State == Busy {
			return order
		} else if a.State == Idle {
			return b.Since.Compare(a.Since)
		}
		return a.Since.Compare(b.Since)
	})
}
