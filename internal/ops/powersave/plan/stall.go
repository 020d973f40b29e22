package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	sge "muster/sge-port"
)

// The scheduler has rules that the placer does not know, such as the admin's own quotas and access lists.
// They show when a job has room on nodes that are on, and still does not start.

// patience is far more than the scheduler takes to start a job that has room.
const patience = 3 * time.Minute

// Stalls are by Need.Kind, and last while a job of that kind waits.
type Stalls map[string]Stall

// Stall is what has been seen of jobs that the scheduler passes over. Once Passed is set, they count as one task,
// which tries each other kind of node. That ends when their owner holds more slots than Held.
type Stall struct {
	// Witness is an idle node that has had room for them ever since Since, or else the task that has been first among them.
	Witness string    `json:"witness,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	Passed  []string  `json:"passed,omitempty"` // the kinds of node that had room
	Held    int       `json:"held,omitempty"`
}

func (s Stall) holds(need *sge.Need) bool { return s.Passed != nil && need.Held <= s.Held }

// chance is the room that jobs of one kind have on nodes that are on.
type chance struct {
	need    *sge.Need // the first of them
	watched string    // the last Witness
	idle    string
	kinds   []string
}

func (c *chance) note(shares []share) {
	if slices.ContainsFunc(shares, func(s share) bool { return s.host.State > Idle }) {
		return
	}
	for _, s := range shares {
		if s.host.State == Idle && (c.idle == "" || s.host.Name == c.watched) {
			c.idle = s.host.Name
		}
		if !slices.Contains(c.kinds, s.host.Kind) {
			c.kinds = append(c.kinds, s.host.Kind)
		}
	}
}

func (s Stall) after(c *chance, now time.Time) Stall {
	witness := cmp.Or(c.idle, fmt.Sprintf("%d.%d", c.need.ID, c.need.FirstTask))
	switch {
	case c.kinds == nil:
		s.Witness, s.Since = "", time.Time{}
	case witness != s.Witness:
		s.Witness, s.Since = witness, now
	case now.Sub(s.Since) >= patience:
		s.Passed, s.Held = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Passed, c.kinds)))), max(s.Held, c.need.Held)
	}
	return s
}
