// Package nodestate is the one view of a node: its power, sshd, queue, holds, health and running image.
//
// Collect joins the sources that a caller chooses. A loop that needs one fact asks for it alone:
// ReadQueues, SSHAnswers, ExecdAnswers, StillUp or RunningImages.
package nodestate

import (
	ganglia "muster/ganglia-freebsd"
	"muster/internal/state/poweroff"
	"muster/internal/state/windows"
	"muster/racks"
	"muster/services/power"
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

// The words that the scheduler has no part in.
const (
	Reachable   = "reachable"
	Unreachable = "unreachable"
	Off         = "off"  // muster switched it off, and it has given no sign of life since
	Down        = "down" // unreachable, and not Off
	Unmonitored = "unmonitored"
)

// Summaries are the values of Node.Summary, from working to dead.
var Summaries = []string{Idle, Busy, Reachable, Drained, Alarm, Error, ExecdDown, Absent, Unknown, Off, Unreachable}

// Node is one node's state. The fields of a source that was not asked are zero.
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

	// Summary is the one word that every view shows: Off, Unreachable, the scheduler's word, or Reachable where there is no scheduler.
	Summary      string         `json:"summary"`
	Off          *poweroff.Mark `json:"off"` // nil unless it is off on purpose
	RunningImage string         `json:"running_image,omitempty"`
	Settings
	// Maintenance is the window that it is in. Nothing automatic touches such a node, and it may be down.
	Maintenance *windows.Notice `json:"maintenance,omitempty"`

	Queue   Queue        `json:"-"`
	Sensor  *Sensor      `json:"-"` // nil if it does not report
	Power   power.State  `json:"-"` // asked only of a node that is not reachable
	Ganglia ganglia.Host `json:"-"`

	ports ports
}

func (n Node) summarize(site *racks.Site) string {
	switch {
	case n.Off != nil:
		return Off
	case !n.Probed:
		return Unknown
	case !n.Reachable:
		return Unreachable
	case !site.Services.Scheduler || n.Unscheduled():
		return Reachable
	}
	return n.Scheduler
}

// SummaryWithoutOff is the `state` of the web's JSON and metrics, in which a node that is off is one of the unreachable.
func (n Node) SummaryWithoutOff() string {
	if n.Summary == Off {
		return Unreachable
	}
	return n.Summary
}
