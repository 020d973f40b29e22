package sge

import (
	"errors"

	"muster/internal/state"
	"muster/internal/state/machines"
	"muster/racks"
)

// managedObjects records what muster put into the scheduler, to tell it from what the admin made by hand.
// Hosts and groups are entered before they are made and struck out after they are gone, so a kill orphans none.
type managedObjects struct {
	Hosts  map[string]bool `json:"hosts"`
	Groups map[string]bool `json:"groups"`
	// Values holds what muster last set, by object and attribute. It sets one again only when the site asks for another.
	Values map[string]string `json:"values"`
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
	l := &managedObjects{file: site.State.Scheduler()}
	found, err := l.file.Read(l)
	if err != nil {
		return nil, err
	} else if !found {
		l.Hosts, l.Groups, l.Values = map[string]bool{}, map[string]bool{}, map[string]string{}
	}
	l.onDisk = found
	return l, nil
}

// Check tells a lost table from an empty one.
func (l *managedObjects) Check() error {
	if l.Hosts == nil || l.Groups == nil || l.Values == nil {
		return errors.New("hosts, groups or values is missing")
	}
	for _, drain := range l.Drains {
		if drain.MAC == "" || len(drain.Queues) == 0 {
			return errors.New("a drain has lost its MAC or its queues")
		}
	}
	return l.Machines.Check()
}

func (l *managedObjects) save() error { return l.file.Write(l) }
