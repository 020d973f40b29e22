package sge

import (
	"bytes"
	"encoding/json"
	"errors"

	"muster/racks"
)

// ledger records what muster put into the scheduler, to tell it from what the admin made by hand.
// Hosts and groups are entered before they are made and struck out after they are gone, so a kill orphans none.
type ledger struct {
	Hosts  map[string]bool `json:"hosts"`
	Groups map[string]bool `json:"groups"`
	// Values holds what muster last set, by object and attribute. It sets one again only when the site asks for another.
	Values map[string]string `json:"values"`
	// QueueIsStale says that a host changed groups. Grid Engine works out its slots anew only when it is sent the queue.
	QueueIsStale bool `json:"queue_is_stale"`

	path  string
	saved []byte
}

func readLedger(site *racks.Site) (*ledger, error) {
	l := &ledger{path: site.State("scheduler.json")}
	found, err := racks.ReadState(l.path, l, "`muster apply` sets the site's scheduler settings again, over changes made with qconf, and leaves hosts that it has not yet removed")
	if err != nil {
		return nil, err
	} else if !found {
		l.Hosts, l.Groups, l.Values = map[string]bool{}, map[string]bool{}, map[string]string{}
		return l, nil
	}
	l.saved, err = json.Marshal(l)
	return l, err
}

// Check tells a lost table from an empty one.
func (l *ledger) Check() error {
	if l.Hosts == nil || l.Groups == nil || l.Values == nil {
		return errors.New("hosts, groups or values is missing")
	}
	return nil
}

func (l *ledger) save() error {
	data, err := json.Marshal(l)
	if err != nil || bytes.Equal(data, l.saved) {
		return err
	}
	l.saved = data
	return racks.ReplaceFile(l.path, data, 0o644)
}
