package story

import (
	"cmp"
	"slices"

	sge "muster/sge-port"
	"muster/sge-port/accounting"
	"muster/sge-port/units"
)

// trail is what each source has of one job.
type trail struct {
	queued      *sge.Queued
	submission  accounting.Submission
	runs        map[int]*run // the last of each task; 0 is that of a job that is no array
	events      []accounting.Event
	queueLimits map[string]map[string]string
	// lastSeen is the Unix time of its last record.
	lastSeen int64
}

// run is a job's own record, with the figures of its parts added.
type run struct {
	accounting.Record
	nodes []string
	// nodeMemory and nodeCPU are the most that any one record has. Each node enforces the limits for its own slots.
	nodeMemory, nodeCPU float64
	earlier             int
}

// addRecords keeps those of the latest job with this number, and fills in a submission that was not noted.
func (t *trail) addRecords(records []accounting.Record) {
	// A run that failed to start has no times, and counts as the earlier one.
	slices.SortStableFunc(records, func(a, b accounting.Record) int {
		return cmp.Or(cmp.Compare(a.Submitted, b.Submitted), cmp.Compare(a.Started, b.Started))
	})
	own := slices.DeleteFunc(slices.Clone(records), func(r accounting.Record) bool { return r.IsPart || r.Submitted < t.submission.Time-60 })
	if len(own) == 0 {
		return
	}
	last := own[len(own)-1]
	if t.queued == nil && t.submission.Owner != last.Owner {
		own = slices.DeleteFunc(own, func(r accounting.Record) bool { return r.Owner != last.Owner || r.Name != last.Name })
		t.submission = accounting.Submission{ID: last.ID, Owner: last.Owner, Time: own[0].Submitted}
	}
	if t.queued == nil {
		t.submission.Name = last.Name
	}
	t.runs = map[int]*run{}
	for _, record := range own {
		next := &run{Record: record, nodes: []string{record.Node}, nodeMemory: record.Memory, nodeCPU: record.CPU}
		if before := t.runs[record.Task]; before != nil {
			next.earlier = before.earlier + 1
		}
		t.runs[record.Task], t.lastSeen = next, max(t.lastSeen, record.Ended, record.Submitted)
	}
	// A node's parts may have run one after another, so of their memory only the largest counts.
	type place struct {
		task int
		node string
	}
	largest := map[place]float64{}
	for _, part := range records {
		// Clocks differ a little between nodes.
		whole := t.runs[part.Task]
		if !part.IsPart || whole == nil || whole.Started == 0 || part.Started < whole.Started-5 {
			continue
		}
		at := place{part.Task, part.Node}
		if _, seen := largest[at]; !seen && part.Node != whole.Node {
			whole.nodes = append(whole.nodes, part.Node)
		}
		whole.Memory += max(part.Memory-largest[at], 0)
		largest[at] = max(largest[at], part.Memory)
		whole.CPU, whole.Resident = whole.CPU+part.CPU, max(whole.Resident, part.Resident)
		whole.nodeMemory, whole.nodeCPU = max(whole.nodeMemory, part.Memory), max(whole.nodeCPU, part.CPU)
	}
}

// isArray works from the records too, since an array of one task is noted as no array.
func (t *trail) isArray() bool {
	return t.submission.Tasks != "" || len(t.runs) > 0 && t.runs[0] == nil
}

// eventIndex finds events by task, since an array may have one for each of its tasks.
type eventIndex struct {
	ofOne  map[units.Tasks][]accounting.Event
	ofMany []accounting.Event
}

func indexEvents(events []accounting.Event) eventIndex {
	index := eventIndex{ofOne: map[units.Tasks][]accounting.Event{}}
	for _, event := range events {
		if event.Tasks.Len() == 1 {
			index.ofOne[event.Tasks] = append(index.ofOne[event.Tasks], event)
		} else {
			index.ofMany = append(index.ofMany, event)
		}
	}
	return index
}

// about gives the task's last event of each kind.
func (i eventIndex) about(task int) map[accounting.EventKind]accounting.Event {
	last := map[accounting.EventKind]accounting.Event{}
	for _, event := range slices.Concat(i.ofOne[units.FoldTasks([]int{max(task, 1)})], i.ofMany) {
		if event.Covers(task) && event.Time >= last[event.Kind].Time {
			last[event.Kind] = event
		}
	}
	return last
}

// limits is a run's requests over its queue's limits.
type limits struct{ asked, ofQueue map[string]string }

func (l limits) text(name string) string { return cmp.Or(l.asked[name], l.ofQueue[name]) }

func (l limits) seconds(name string) float64 { return units.Duration(l.text(name)).Seconds() }

func (l limits) bytes(name string) float64 { return units.Amount(l.text(name)) }

// memoryAsked is for each slot.
func (l limits) memoryAsked() float64 {
	return cmp.Or(l.bytes("h_vmem"), units.Amount(l.asked["mem_free"]), l.bytes("h_rss"))
}
