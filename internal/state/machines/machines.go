// Package machines lets state follow a node's hardware through a new name or a new board.
package machines

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"muster/internal/state"
	"muster/racks"
)

// Machine is how a state file remembers a node, so that what it says follows the hardware.
type Machine struct {
	Name string `json:"name,omitempty"` // empty while it is out of the site
	MAC  string `json:"mac"`
}

// Of gives the node's present name and MAC.
func Of(node *racks.Node) Machine { return Machine{node.Name, node.MAC.String()} }

// Tracker finds what has become of a machine since a state file named it.
//
// A machine is its MAC, under whatever name. But if the MAC has left the site, and its name has gone straight
// to a MAC that had no other name at the last apply, the board was swapped and the machine is the same.
//
// Readers pass their entries through Find, so a file is right before and after apply has brought it
// up to date. apply does that for each file, and calls Save last: a kill at any point loses nothing.
type Tracker struct {
	site          *racks.Site
	applied       appliedMACs
	appliedNames  map[string]string // by MAC
	byName, byMAC map[string]*racks.Node
	// Saved is false if the last apply was by a muster that kept no list, or if there has been none.
	Saved bool
}

// appliedMACs is each name's MAC at the last apply.
type appliedMACs map[string]string

// Check finds a MAC that is not one.
func (a appliedMACs) Check() error {
	for name, mac := range a {
		if _, err := racks.ParseMAC(mac); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// Read sets the site beside the list from the last apply. Any user may call it.
func Read(site *racks.Site) (*Tracker, error) {
	applied := appliedMACs{}
	saved, err := site.State.Machines().Read(&applied)
	if err != nil {
		return nil, err
	} else if !saved {
		applied = guessApplied(site)
	}
	m := newTracker(site, applied)
	m.Saved = saved
	return m, nil
}

func newTracker(site *racks.Site, applied appliedMACs) *Tracker {
	m := &Tracker{site: site, applied: applied, appliedNames: map[string]string{}, byName: map[string]*racks.Node{}, byMAC: map[string]*racks.Node{}}
	for name, mac := range applied {
		m.appliedNames[mac] = name
	}
	for _, node := range site.Nodes {
		m.byName[node.Name], m.byMAC[node.MAC.String()] = node, node
		// A node whose first MAC is new may have had its second as the first. If both are known, it was two nodes.
		if macs := node.MACs(); len(macs) > 1 && m.appliedNames[node.MAC.String()] == "" {
			m.byMAC[macs[1].String()] = node
		}
	}
	return m
}

func macsOf(site *racks.Site) appliedMACs {
	macs := make(appliedMACs, len(site.Nodes))
	for _, node := range site.Nodes {
		macs[node.Name] = node.MAC.String()
	}
	return macs
}

// Changed says whether a name or a MAC differs from the last apply.
func (m *Tracker) Changed() bool { return !maps.Equal(m.applied, macsOf(m.site)) }

// AsApplied gives the Tracker that hold once the site is applied.
func (m *Tracker) AsApplied() *Tracker { return newTracker(m.site, macsOf(m.site)) }

// Save writes the list of the last apply. The caller holds the lock on the state directory.
func (m *Tracker) Save() error { return m.site.State.Machines().Write(m.applied) }

// Applied lists the machines of the last apply, by name.
func (m *Tracker) Applied() Table {
	table := make(Table, len(m.applied))
	for name, mac := range m.applied {
		table[name] = Machine{name, mac}
	}
	return table
}

// Named gives the site's node of that name, or nil.
func (m *Tracker) Named(name string) *racks.Node { return m.byName[name] }

// Find gives the node that the machine is now, or nil if it has left the site.
// Without a MAC, it is the machine that had the name at the last apply.
func (m *Tracker) Find(was Machine) *racks.Node {
	mac, namesake := cmp.Or(was.MAC, m.applied[was.Name]), m.byName[was.Name]
	if mac == "" {
		return namesake
	} else if node := m.byMAC[mac]; node != nil {
		return node
	}
	if namesake != nil && m.applied[was.Name] != "" && cmp.Or(m.appliedNames[namesake.MAC.String()], was.Name) == was.Name {
		return namesake
	}
	return nil
}

// Now gives the machine as a state file should name it from now on.
func (m *Tracker) Now(was Machine) Machine {
	if node := m.Find(was); node != nil {
		return Of(node)
	}
	return Machine{MAC: cmp.Or(was.MAC, m.applied[was.Name])}
}

// Rekey files each entry under its machine's present name, or under its MAC while the machine is out of the site.
// If two entries prove to be of one machine, merge gets the one that had that name first.
func Rekey[V any](m *Tracker, entries map[string]V, macOf func(V) string, merge func(first, second V) V) map[string]V {
	rekeyed, moved := make(map[string]V, len(entries)), map[string]string{}
	for key, entry := range entries {
		was := Machine{key, macOf(entry)}
		if strings.Contains(key, ":") {
			was = Machine{MAC: key}
		}
		now := m.Now(was)
		if to := cmp.Or(now.Name, now.MAC, key); to == key {
			rekeyed[key] = entry
		} else {
			moved[key] = to
		}
	}
	for _, key := range racks.SortedKeys(moved) {
		entry := entries[key]
		if first, taken := rekeyed[moved[key]]; taken {
			entry = merge(first, entry)
		}
		rekeyed[moved[key]] = entry
	}
	return rekeyed
}

// Table says which machine is meant by each name that a file or the scheduler uses.
type Table map[string]Machine

// TableOf makes the table for the nodes' present names.
func TableOf(nodes []*racks.Node) Table {
	table := make(Table, len(nodes))
	for _, node := range nodes {
		table[node.Name] = Of(node)
	}
	return table
}

// Of gives the machine that is meant by a name. Files from before there were tables have only the name.
func (t Table) Of(name string) Machine { return cmp.Or(t[name], Machine{Name: name}) }

// Check finds an entry that has lost its MAC.
func (t Table) Check() error {
	for name, machine := range t {
		if machine.MAC == "" {
			return errors.New("the MAC of " + name + " is missing")
		}
	}
	return nil
}

// Refresh notes the machines' present names and MACs, under the same keys.
func (t Table) Refresh(m *Tracker) {
	for key, was := range t {
		t[key] = m.Now(was)
	}
}

// RefreshTableIn refreshes the table "machines" of a JSON state file, or gives it one, and leaves the rest
// to the file's owner. The caller holds the file's lock.
func (m *Tracker) RefreshTableIn(file state.File) error {
	var parts map[string]json.RawMessage
	if found, err := file.Read(&parts); !found || err != nil {
		return err
	}
	table := m.Applied()
	var err error
	if text, has := parts["machines"]; has {
		table = Table{}
		if err := state.Decode(text, &table); err != nil {
			return state.Damaged(file.Path, err, file.WithoutIt)
		}
	}
	table.Refresh(m)
	if parts["machines"], err = json.Marshal(table); err != nil {
		return err
	}
	return file.Write(parts)
}
