package story

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"muster/sge-port/accounting"
	"muster/sge-port/units"
)

// ending is how a run ended, in words.
type ending struct {
	outcome    Outcome
	text, next string
}

// FreeBSD's signal numbers, since that is what nodes run.
const (
	sigKILL, sigXCPU, sigXFSZ, sigUSR1 = 9, 24, 25, 30
	signalStatus                       = 128
)

var crashes = map[int]string{
	4:  "SIGILL, an instruction that the node's processor does not have",
	6:  "SIGABRT, by which a program gives up",
	8:  "SIGFPE, an error in arithmetic such as a division by zero",
	10: "SIGBUS, a bad access to memory or to a mapped file",
	11: "SIGSEGV, a bad access to memory",
	12: "SIGSYS, a system call that the node does not have",
}

var otherSignals = map[int]string{1: "SIGHUP", 2: "SIGINT", 3: "SIGQUIT", 13: "SIGPIPE", 14: "SIGALRM", 15: "SIGTERM", sigUSR1: "SIGUSR1", 31: "SIGUSR2"}

const readErrors = "Read the end of its output for the cause."

var failuresToStart = map[int]ending{
	accounting.CannotOpenOutput: {NotStarted, "It could not start: a file of its -o, -e or -i could not be opened.", "Check that the directory exists on the nodes, and that you may write there."},
	accounting.NoShell:          {NotStarted, "It could not start: the node does not have its shell or interpreter.", "Check its -S and its first line, which starts with #!."},
	accounting.NoDirectory:      {NotStarted, "It could not start: its working directory is not on the node.", "Submit it from a directory that the nodes share, such as one in your home."},
}

// ending weighs the record against the limits and qmaster's log. The record alone says little more than that a signal came.
func (r *run) ending(l limits, events map[accounting.EventKind]accounting.Event) ending {
	signal := r.ExitStatus - signalStatus
	deletion, isDeleted := events[accounting.Deleted]
	if known, found := failuresToStart[r.Failed]; found {
		return known
	}
	switch {
	case r.Failed == accounting.LimitEnforced:
		return r.enforcedLimit(l)
	case r.Succeeded():
		return ending{Succeeded, "It ended normally, with exit status 0.", ""}
	case r.Failed == accounting.ErrorByExit100 && r.ExitStatus != 0 && r.ExitStatus != 100:
		// An epilog kept it in the queue, and whoever deleted it there did not end it.
		own := *r
		own.Failed = 0
		return own.ending(l, nil)
	case r.Failed == accounting.ErrorByExit100:
		return ending{Failed, "It ended with exit status 100, which tells the scheduler to keep it as a job in error.", readErrors}
	case isDeleted && r.Failed != 0:
		return ending{Deleted, fmt.Sprintf("It was deleted by %s, with qdel.", deletion.Text), ""}
	case r.Failed == accounting.RerunByExit99:
		return ending{Failed, "It was put back in the queue, by exit status 99 or by qmod, and did not run again.", ""}
	case r.Failed != 0 && r.Failed <= accounting.LastFailureBeforeJob:
		return ending{NotStarted, fmt.Sprintf("It could not start on %s.", r.Node), "Submit it again. If that fails too, tell the admin its number."}
	case r.Failed != 0 && r.Failed != accounting.EndedBySignal:
		return ending{NodeFailure, fmt.Sprintf("The scheduler lost it on %s, as when a node restarts (its code for this is %d).", r.Node, r.Failed),
			"The fault is unlikely to be yours. Submit it again, and tell the admin if it happens twice."}
	case signal == sigXFSZ:
		return ending{FileLimit, "It was killed for writing a file that is larger than its h_fsize allows.", "Submit it again with a larger -l h_fsize."}
	case signal == sigKILL || signal == sigXCPU || signal == sigUSR1:
		if found, isOver := r.overLimit(l, signal); isOver {
			return found
		}
	}
	if part, failed := events[accounting.PartFailed]; failed && signal == sigKILL {
		_, node, _ := strings.Cut(part.Text, ".")
		return ending{Killed, fmt.Sprintf("The scheduler killed it because its part on %s failed.", node), readErrors + memoryHint(l)}
	}
	_, isLogged := events[accounting.Ended]
	switch {
	case signal == sigKILL && l.bytes("h_rss") > 0:
		return outOfMemory("h_rss", l, "It was killed, most likely for using more RAM than its limit, %s a slot.")
	case signal == sigKILL && isLogged:
		return ending{Killed, "It was killed by SIGKILL, though no one deleted it and it passed no limit. Most often the node has run out of memory.",
			"Ask for the memory that it needs, with -l h_vmem or mem_free, so that other jobs leave that much."}
	case signal == sigKILL:
		return ending{Killed, "It was killed by SIGKILL. Someone deleted it with qdel, or the node ran out of memory.",
			"If no one deleted it, ask for the memory that it needs, with -l h_vmem or mem_free."}
	case crashes[signal] != "":
		return ending{Crashed, "It crashed with " + crashes[signal] + ".", readErrors + memoryHint(l)}
	case otherSignals[signal] != "":
		return ending{Killed, "It was ended by the signal " + otherSignals[signal] + ".", readErrors}
	case r.ExitStatus == 127:
		return ending{Failed, "It failed with exit status 127, which means that a command was not found.", "Check the command's name, and load its module in the script."}
	case r.ExitStatus == 126:
		return ending{Failed, "It failed with exit status 126, which means that a file could not be run.", "Check that the program is executable, and was built for the nodes."}
	}
	return ending{Failed, fmt.Sprintf("It failed with exit status %d.", r.ExitStatus), readErrors + memoryHint(l)}
}

// lostWithNode is for a run that muster ended.
func lostWithNode(loss accounting.Event) ending {
	return ending{NodeFailure, fmt.Sprintf("It was lost when %s. It is not rerunnable, so it was ended.", loss.Text),
		"The fault is unlikely to be yours. Submit it again. With qsub -r y, a job that is lost is put back in the queue."}
}

// memoryHint is needed because h_vmem mostly kills nothing: it makes a request for memory fail, and the program ends by itself.
func memoryHint(l limits) string {
	if limit := l.bytes("h_vmem"); limit > 0 {
		return fmt.Sprintf(" If that speaks of memory, raise -l h_vmem from %s.", units.Size(limit))
	}
	return ""
}

// startDelay allows for the time between the scheduler's start of a job, from which limits count, and that in its record.
const startDelay = 30

// overLimit finds a limit that the kernel enforces, or a soft one, by the signal that it sends.
func (r *run) overLimit(l limits, signal int) (ending, bool) {
	reached := func(used, limit float64) bool { return limit > 0 && used >= limit }
	switch {
	case signal == sigUSR1 && reached(float64(r.Seconds+startDelay), l.seconds("s_rt")):
		return r.outOfTime("s_rt", l), true
	case signal == sigUSR1:
	case signal == sigXCPU && reached(r.nodeMemory, l.bytes("s_vmem")):
		return outOfMemory("s_vmem", l, usedTooMuch), true
	case signal == sigXCPU && l.seconds("s_cpu") > 0:
		return outOfCPU("s_cpu", l), true
	case signal == sigXCPU && l.seconds("h_cpu") > 0, reached(r.nodeCPU, 0.95*l.seconds("h_cpu")):
		return outOfCPU("h_cpu", l), true
	case reached(float64(r.Seconds), l.seconds("h_rt")):
		return r.outOfTime("h_rt", l), true
	case reached(r.nodeMemory, l.bytes("h_vmem")*float64(r.Slots)):
		return outOfMemory("h_vmem", l, usedTooMuch), true
	}
	return ending{}, false
}

// enforcedLimit tells apart the three limits that execd enforces under one code.
// Those on memory and CPU time are for the job's slots on one node, whose number the record of a parallel job does not have.
func (r *run) enforcedLimit(l limits) ending {
	memory, cpu, seconds := l.bytes("h_vmem"), l.seconds("h_cpu"), l.seconds("h_rt")
	switch slots := float64(r.Slots); {
	case memory > 0 && r.nodeMemory > memory*slots:
		return outOfMemory("h_vmem", l, usedTooMuch)
	case cpu > 0 && r.nodeCPU > cpu*slots:
		return outOfCPU("h_cpu", l)
	case seconds > 0 && float64(r.Seconds+startDelay) >= seconds:
		return r.outOfTime("h_rt", l)
	case memory > 0 && r.nodeMemory > memory:
		return outOfMemory("h_vmem", l, usedTooMuch)
	case cpu > 0 && r.nodeCPU > cpu:
		return outOfCPU("h_cpu", l)
	case l.asked["h_rt"] != "":
		return r.outOfTime("h_rt", l)
	}
	return ending{TimeLimit, fmt.Sprintf("It was killed after %s at a limit that %s had then, most likely its time limit.", units.Span(lengthOf(r.Seconds)), r.Queue),
		"See that queue's h_rt with `qconf -sq " + r.Queue + "`."}
}

func lengthOf(seconds int64) time.Duration { return time.Duration(seconds) * time.Second }

func (r *run) outOfTime(name string, l limits) ending {
	limit, most := units.Duration(l.text(name)), units.Duration(l.ofQueue[name])
	found := ending{TimeLimit, fmt.Sprintf("It ran out of time: it was killed at its limit, %s=%s.", name, units.Clock(limit)), ""}
	if l.asked[name] == "" {
		found.text = fmt.Sprintf("It ran out of time: it was killed at the limit of %s, %s.", r.Queue, units.Clock(limit))
	}
	if most > 0 && limit >= most {
		found.next = r.Queue + " allows no more. Use a queue with a longer limit, or have the job save its state and go on in a second job."
	} else {
		found.next = fmt.Sprintf("Submit it again with more, such as -l %s=%s.", name, units.Clock(min(2*limit, cmp.Or(most, 2*limit))))
	}
	return found
}

const usedTooMuch = "It ran out of memory: it was killed for passing its limit, %s a slot."

// outOfMemory takes a sentence with a place for the limit.
func outOfMemory(name string, l limits, sentence string) ending {
	limit := l.bytes(name)
	doubled := fmt.Sprintf("%.0fM", math.Ceil(2*limit/(1<<20)))
	if limit >= 1<<30 {
		doubled = fmt.Sprintf("%.0fG", math.Ceil(2*limit/(1<<30)))
	}
	return ending{MemoryLimit, fmt.Sprintf(sentence, name+"="+units.Size(limit)), fmt.Sprintf("Submit it again with more, such as -l %s=%s.", name, doubled)}
}

func outOfCPU(name string, l limits) ending {
	limit := units.Duration(l.text(name))
	return ending{CPULimit, fmt.Sprintf("It ran out of CPU time: it was killed at its limit, %s=%s a slot.", name, units.Clock(limit)),
		fmt.Sprintf("Submit it again with more, such as -l %s=%s.", name, units.Clock(2*limit))}
}
