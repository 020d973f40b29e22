package sge

import (
	"slices"
	"strings"
)

// Flags are qstat's letters for the state of a queue instance. No other file knows what they mean.
// Outside this package, ask nodestate.
type Flags string

func (f Flags) has(letters string) bool { return strings.ContainsAny(string(f), letters) }

// InService says that the queue takes new jobs.
func (f Flags) InService() bool { return f == "" }

// Lost says that qmaster does not hear the execd.
func (f Flags) Lost() bool { return f.has("u") }

// Failed says that a job could not start, or that the queue's configuration is ambiguous.
func (f Flags) Failed() bool { return f.has("Ec") }

// Disabled says that `qmod -d` closed the queue, as a drain does.
func (f Flags) Disabled() bool { return f.has("d") }

// Closed says that the queue is disabled or suspended, by an admin, a calendar or another queue.
func (f Flags) Closed() bool { return f.has("dDsSC") }

// LoadAlarm says that a load threshold is passed. The health sensor's count of faults is one.
func (f Flags) LoadAlarm() bool { return f.has("a") }

// Alarm says that a load or suspend threshold is passed.
func (f Flags) Alarm() bool { return f.has("aA") }

// afterMaintenance leaves out what a window accounts for: its calendar, and a node that is down or faulty while it is worked on.
func (f Flags) afterMaintenance() Flags {
	return Flags(strings.NewReplacer("D", "", "u", "", "a", "").Replace(string(f)))
}

// orphaned says that the node has left the queue, which stays for its running jobs.
func (f Flags) orphaned() bool { return f.has("o") }

// together gives a node the flags of its queues. A fault in one is the node's, but it is closed only if all are.
func together(queues []Flags) (node Flags) {
	if current := slices.DeleteFunc(slices.Clone(queues), Flags.orphaned); len(current) > 0 {
		queues = current
	}
	open := slices.ContainsFunc(queues, func(queue Flags) bool { return !queue.Closed() })
	for _, queue := range queues {
		for _, letter := range queue {
			if flag := Flags(letter); !node.has(string(flag)) && (!open || !flag.Closed()) {
				node += flag
			}
		}
	}
	return node
}
