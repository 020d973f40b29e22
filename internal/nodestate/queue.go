package nodestate

import (
	"context"

	"muster/racks"
	sge "muster/sge-port"
)

// Queue is what qmaster says of a node. It is zero for one that qmaster does not have.
type Queue struct {
	Listed    bool
	InService bool // it takes new jobs
	Disabled  bool // by a drain, or by qmod
	Lost      bool // qmaster does not hear its execd
	Jobs      int

	flags sge.Flags
}

func queueOf(host sge.Host) Queue {
	flags := host.Flags
	return Queue{Listed: true, InService: flags.InService(), Disabled: flags.Disabled(), Lost: flags.Lost(), Jobs: len(host.Jobs), flags: flags}
}

// ReadQueues asks qmaster once, and no node. The keys are the scheduler's names, which lag a rename until the next apply.
func ReadQueues(ctx context.Context, site *racks.Site) (map[string]Queue, error) {
	state, err := sge.CellOf(site).State(ctx)
	queues := make(map[string]Queue, len(state.Hosts))
	for name, host := range state.Hosts {
		queues[name] = queueOf(host)
	}
	return queues, err
}

// word trusts the port over qmaster, which takes a minute to miss an execd.
func (q Queue) word(portClosed bool) string {
	switch {
	case !q.Listed:
		return Absent
	case portClosed || q.Lost:
		return ExecdDown
	case q.flags.Failed():
		return Error
	case q.flags.Closed():
		return Drained
	case q.flags.Alarm():
		return Alarm
	case q.Jobs > 0:
		return Busy
	}
	return Idle
}
