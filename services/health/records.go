package health

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"muster/internal/state"
	"muster/internal/state/machines"
	"muster/racks"
)

// The other files of the records' directory. Nagios owns it, and nodes read memoryFile from it as they boot.
const (
	memoryFile   = "memory"
	verdictsFile = "verdicts"
)

// The kinds of Event beside racks.FaultKinds.
const (
	Down    = "down"
	Swap    = "swap"
	Fixed   = "mended"
	Drained = "drained"
	Resumed = "resumed"

	BlackHole   = "black-hole"
	LostJobs    = "lost-jobs"
	Hung        = "hung"
	Repaired    = "repaired"
	NotRepaired = "not-repaired"
)

// maxEvents bounds one node's history, so that a flapping node cannot bloat the file.
// Routine events have as many again of their own, so that they push out no failure.
const maxEvents = 200

var routineKinds = []string{"power-save", "power-wake"}

// Event is one line of a node's history.
type Event struct {
	Time time.Time `json:"time"`
	Kind string    `json:"kind"`
	Text string    `json:"text"`
	// Evidence names the file in STATE/auto/evidence with the node's last console and log lines, which only root can read.
	Evidence string `json:"evidence,omitempty"`
}

// Record is what is remembered of a node. It follows the machine, through a new name or a new board.
type Record struct {
	Since     time.Time `json:"since"`
	MAC       string    `json:"mac"`
	MemoryMiB int       `json:"memory_mib,omitempty"` // the most that it has had
	Open      []string  `json:"open,omitempty"`       // the kinds of fault that it has now
	Heard     bool      `json:"heard,omitempty"`      // it has reported since it was last drained or down
	Missed    bool      `json:"missed,omitempty"`     // by the last survey
	Events    []Event   `json:"events,omitempty"`
}

// Records is keyed by node name, and by MAC for a machine that has left the site.
type Records map[string]*Record

// Of gives the node's record, which starts now if it has none.
func (r Records) Of(node *racks.Node, now time.Time) *Record {
	if r[node.Name] == nil {
		r[node.Name] = &Record{Since: now, MAC: node.MAC.String()}
	}
	return r[node.Name]
}

// Add appends an event, and drops the oldest if there are too many.
func (r *Record) Add(now time.Time, kind, text string) {
	r.Events = newest(append(r.Events, Event{Time: now, Kind: kind, Text: text}))
}

// Last gives the time of the last event of those kinds, or the zero time.
func (r *Record) Last(kinds ...string) (last time.Time) {
	for _, event := range r.Events {
		if slices.Contains(kinds, event.Kind) {
			last = event.Time
		}
	}
	return last
}

func newest(events []Event) []Event {
	left := map[bool]int{}
	for _, event := range events {
		left[slices.Contains(routineKinds, event.Kind)]++
	}
	return slices.DeleteFunc(events, func(event Event) bool {
		isRoutine := slices.Contains(routineKinds, event.Kind)
		left[isRoutine]--
		return left[isRoutine] >= maxEvents
	})
}

func recordPath(site *racks.Site, name string) string {
	return filepath.Join(site.State.HealthRecords().Dir(), name)
}

// ReadRecords gives the site's records, of which there may be none yet.
func ReadRecords(site *racks.Site) (Records, error) {
	records := Records{}
	if _, err := site.State.HealthRecords().Read(&records); err != nil {
		return nil, err
	}
	tracker, err := machines.Read(site)
	if err != nil {
		return nil, err
	}
	rekeyed := machines.Rekey(tracker, records, func(record *Record) string { return record.MAC }, (*Record).with)
	for name, record := range rekeyed {
		if records[name] != record { // it is silent until it boots under its new name, which is no failure
			record.Heard, record.Missed = false, false
		}
	}
	return rekeyed, nil
}

// with adds the history that the machine had under another name.
func (r *Record) with(other *Record) *Record {
	events := slices.Concat(r.Events, other.Events)
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	r.Events = newest(events)
	if other.Since.Before(r.Since) {
		r.Since = other.Since
	}
	return r
}

// Check finds a record or an event that has lost a part.
func (r Records) Check() error {
	for name, record := range r {
		if record.MAC == "" || slices.ContainsFunc(record.Events, func(event Event) bool { return event.Kind == "" }) {
			return fmt.Errorf("the record of %s is incomplete", name)
		}
	}
	return nil
}

// Edit changes the records under their lock.
func Edit(site *racks.Site, change func(records Records, now time.Time)) error {
	unlock, err := state.LockDir(recordPath(site, ""))
	if err != nil {
		return fmt.Errorf("%w; run `muster apply`", err)
	}
	defer unlock()
	records, err := ReadRecords(site)
	if err != nil {
		return err
	}
	change(records, time.Now().Truncate(time.Second))
	var memory []byte
	for _, node := range site.Nodes {
		if record := records[node.Name]; record != nil && record.MemoryMiB > 0 {
			memory = fmt.Appendf(memory, "%s %d\n", node.Name, record.MemoryMiB)
		}
	}
	return errors.Join(site.State.HealthRecords().Write(records), writeFile(site, memoryFile, memory))
}

// WriteVerdicts gives check_health.sh its lines. The caller is inside Edit.
func WriteVerdicts(site *racks.Site, expiry time.Time, verdicts []byte) error {
	return writeFile(site, verdictsFile, fmt.Appendf(nil, "%d\n%s", expiry.Unix(), verdicts))
}

// writeFile replaces a file and never writes into one, which lets root and Nagios share the directory.
func writeFile(site *racks.Site, name string, data []byte) error {
	return state.ReplaceIfChanged(recordPath(site, name), data, 0o644)
}

// Note adds an event to the nodes' histories.
func Note(site *racks.Site, nodes []*racks.Node, kind, text string) error {
	return NoteEvent(site, nodes, Event{Kind: kind, Text: text})
}

// NoteEvent is Note for an event with more parts. It sets the time.
func NoteEvent(site *racks.Site, nodes []*racks.Node, event Event) error {
	return Edit(site, func(records Records, now time.Time) {
		event.Time = now
		for _, node := range nodes {
			record := records.Of(node, now)
			record.Events = newest(append(record.Events, event))
		}
	})
}

// Entry is an event with its node.
type Entry struct {
	Node string `json:"node"`
	Event
}

// History lists the nodes' events, oldest first.
func (r Records) History(nodes []*racks.Node) []Entry {
	history := []Entry{}
	for _, node := range nodes {
		for _, event := range r.Of(node, time.Time{}).Events {
			history = append(history, Entry{node.Name, event})
		}
	}
	slices.SortStableFunc(history, func(a, b Entry) int { return a.Time.Compare(b.Time) })
	return history
}
