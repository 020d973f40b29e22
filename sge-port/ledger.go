package sge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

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
	l := &ledger{Hosts: map[string]bool{}, Groups: map[string]bool{}, Values: map[string]string{}, path: site.State("scheduler.json")}
	var err error
	if l.saved, err = os.ReadFile(l.path); errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if err == nil {
		err = json.Unmarshal(l.saved, l)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.path, err)
	}
	return l, nil
}

func (l *ledger) save() error {
	data, err := json.Marshal(l)
	if err != nil || bytes.Equal(data, l.saved) {
		return err
	}
	l.saved = data
	return racks.ReplaceFile(l.path, data, 0o644)
}
