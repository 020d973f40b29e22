package sge

import (
	"slices"
	"time"

	"muster/internal/state/windows"
	"muster/sge-port/units"
)

// window is a maintenance window, as the queues' calendars have it.
type window struct {
	windows.Notice
	everywhere bool
	nodes      map[string]bool
}

func (w window) covers(node string) bool { return w.everywhere || w.nodes[node] }

// lastStart is the last second in which a job of that length is sure to be let start before the window.
func (w window) lastStart(length int64) int64 { return w.Start.Unix() - length - lookAhead - 1 }

// windows lists those that have not ended, the earliest first.
func (r rules) windows() (list []window) {
	for _, notice := range noticesIn(r.quotas) {
		list = append(list, window{Notice: notice, nodes: map[string]bool{}})
	}
	for _, queue := range r.queues {
		for target, name := range calendarsOf(queue) {
			for i := range list {
				if slices.Contains(name.ids, list[i].ID) {
					list[i].everywhere, list[i].nodes[target] = list[i].everywhere || target == "", true
				}
			}
		}
	}
	return list
}

// plannedLength is the seconds for which the scheduler takes a waiting job to last. It does not go by the queue's limit.
func (r rules) plannedLength(job request) int64 {
	if length := job.length(0); length < unlimited {
		return length
	}
	return job.length(units.Duration(r.scheduler.get("default_duration")))
}

// reached gives the windows that the job would run into if it started now.
func (e *explainer) reached(job request) []window {
	length, now := e.rules.plannedLength(job), time.Now().Unix()
	if first := slices.IndexFunc(e.windows, func(w window) bool { return now <= w.lastStart(length) }); first >= 0 {
		return e.windows[:first]
	}
	return e.windows
}

// afterWindows gives the queues as they should be once the present windows end: open, and with their nodes up. A drain outlasts a window.
func (e *explainer) afterWindows(queues []instance) []instance {
	for _, w := range e.windows {
		for i := range queues {
			if time.Until(w.Start) <= 0 && w.covers(queues[i].node()) {
				queues[i].Flags = queues[i].Flags.afterMaintenance()
			}
		}
	}
	return queues
}

// withWindows gives the verdict without the nodes whose windows the job would run into, where that differs from found.
func (e *explainer) withWindows(job request, where *pool, capped, found verdict) verdict {
	if !found.isInLine() && found.cause != "nodes-starting" {
		return found
	}
	left, hadRoom := *where, found.cause == ""
	for _, w := range e.reached(job) {
		isCovered := func(n node) bool { return w.covers(n.name) }
		left.usable, left.asleep = slices.DeleteFunc(slices.Clone(left.usable), isCovered), slices.DeleteFunc(slices.Clone(left.asleep), isCovered)
		found = e.withAsleep(job, &left, capped, e.narrow(job, &left, capped))
		if found.cause == "nodes-out" || hadRoom && found.cause != "" && found.isInLine() {
			return w.verdict(job)
		}
	}
	return found
}

// timeToSubmit is the seconds that a user is given to act on the advice.
const timeToSubmit = 120

func (w window) verdict(job request) verdict {
	left := time.Until(w.Start)
	first := say("It would not end before the maintenance that starts %s.", windows.Format(w.Start))
	if left <= 0 {
		first = say("The nodes that it needs are in maintenance until %s.", windows.Format(w.End))
	} else if job.length(0) == unlimited {
		first = say("It has no time limit, so it might not end before the maintenance that starts %s.", windows.Format(w.Start))
	}
	text := append(first, w.String())
	if fits := (left - (durationOffset+lookAhead+timeToSubmit)*time.Second).Truncate(time.Minute); fits > 0 {
		text = append(text, say("To run before then, submit it again with -l h_rt=%s or less. Otherwise it starts afterwards.", units.Clock(fits))...)
	}
	return verdict{"maintenance", text}
}

// isClosedTo says that a job of that length, started then, would run into one of the node's windows.
func (e *explainer) isClosedTo(node string, start, length int64) bool {
	return slices.ContainsFunc(e.windows, func(w window) bool { return w.lastStart(length) < start && start < w.End.Unix() && w.covers(node) })
}

// untilWindow gives the start of the first window that a job of that length, started then, ends before; or else end.
func (e *explainer) untilWindow(start, length, end int64) int64 {
	if next := slices.IndexFunc(e.windows, func(w window) bool { return start <= w.lastStart(length) }); next >= 0 {
		return min(end, e.windows[next].Start.Unix())
	}
	return end
}
