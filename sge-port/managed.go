package sge

import (
	"errors"
	"slices"
	"strings"

	"muster/internal/state"
	"muster/internal/state/machines"
	"muster/racks"
)

// managedObjects records what muster put into the scheduler, to distinguish it from what the admin made by hand.
// Hosts and groups are recorded before they are made and dropped after they are gone, so a kill orphans none.
type managedObjects struct {
	Hosts  map[string]bool `json:"hosts"`
	Groups map[string]bool `json:"groups"`
	// Values holds what muster last set, by object and attribute. It sets one again only when the site asks for another.
	Values map[string]string `json:"values"`
	// Made has the other objects that muster made, and so may remove, as "KIND:NAME".
	Made map[string]bool `json:"made,omitempty"`
	// QueueIsStale says that a host changed groups. Grid Engine works out its slots anew only when it is sent the queue.
	QueueIsStale bool `json:"queue_is_stale"`

	// These carry drains across renames; see moves.go.
	Machines       machines.Table `json:"machines,omitzero"` // by the scheduler's names
	Drains         []carriedDrain `json:"drains,omitempty"`
	Vacated        []string       `json:"vacated,omitempty"` // hosts that are disabled only for a machine that has left the name
	HasMovingQuota bool           `json:"has_moving_quota,omitempty"`

	stillBusy []string // those of Vacated that have jobs
	onDisk    bool
	file      state.File
}

func readManagedObjects(site *racks.Site) (*managedObjects, error) {
	m := &managedObjects{file: site.State.Scheduler()}
	found, err := m.file.Read(m)
	if err != nil {
		return nil, err
	} else if !found {
		m.Hosts, m.Groups, m.Values = map[string]bool{}, map[string]bool{}, map[string]string{}
	}
	m.onDisk = found
	return m, nil
}

// Check distinguishes a lost table from an empty one.
func (m *managedObjects) Check() error {
	if m.Hosts == nil || m.Groups == nil || m.Values == nil {
		return errors.New("hosts, groups or values is missing")
	}
	for _, drain := range m.Drains {
		if drain.MAC == "" || len(drain.Queues) == 0 {
			return errors.New("a drain has lost its MAC or its queues")
		}
	}
	return m.Machines.Check()
}

func (m *managedObjects) save() error { return m.file.Write(m) }

// made lists, in order, the objects of a kind that muster made.
func (m *managedObjects) made(kind string) []string { return namesAfter(m.Made, kind+":") }

func (m *managedObjects) owns(kind, name string) bool { return m.Made[kind+":"+name] }

func (m *managedObjects) disown(kind, name string) { delete(m.Made, kind+":"+name) }

// own records objects that muster is about to make.
func (s *syncer) own(kind string, names ...string) error {
	if len(names) == 0 {
		return nil
	}
	if s.managedObjects.Made == nil {
		s.managedObjects.Made = map[string]bool{}
	}
	for _, name := range names {
		s.managedObjects.Made[kind+":"+name] = true
	}
	return s.saveManagedObjects()
}

// namesAfter gives, in order, what follows the prefix in the keys that have it.
func namesAfter[Value any](table map[string]Value, prefix string) (names []string) {
	for key := range table {
		if name, found := strings.CutPrefix(key, prefix); found {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
