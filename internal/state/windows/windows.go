// Package windows remembers the maintenance windows. ops/maintenance adds and removes them, and Grid Engine enforces them.
package windows

import (
	"fmt"
	"slices"
	"time"

	"muster/internal/state"
	"muster/internal/state/machines"
	"muster/racks"
)

// Window is a time in which some nodes take no jobs.
type Window struct {
	ID     int       `json:"id"`
	Start  time.Time `json:"start"`
	End    time.Time `json:"end"`
	Reason string    `json:"reason"`
	By     string    `json:"by"`
	// All says that it is of the whole cluster, whatever nodes that has by then. Otherwise it follows Machines.
	All      bool               `json:"all"`
	Machines []machines.Machine `json:"machines,omitempty"`
	// Begun says that its start is in the nodes' history.
	Begun bool `json:"begun,omitempty"`

	Nodes []*racks.Node `json:"-"` // those that are in the site now
}

// Plan is the windows in order of their start. One that has ended stays until its end is in the nodes' history.
type Plan struct {
	LastID  int      `json:"last_id"`
	Windows []Window `json:"windows"`
}

// Check finds a window that has lost a part.
func (p Plan) Check() error {
	for _, w := range p.Windows {
		if w.ID < 1 || w.ID > p.LastID || w.Start.IsZero() || !w.End.After(w.Start) || w.All == (len(w.Machines) > 0) ||
			slices.ContainsFunc(w.Machines, func(machine machines.Machine) bool { return machine.MAC == "" }) {
			return fmt.Errorf("window %d is incomplete", w.ID)
		}
	}
	return nil
}

// Read gives the windows with their machines' present names, and their times in the site's zone. Any user may call it.
func Read(site *racks.Site) (plan Plan, _ error) {
	if _, err := site.State.Windows().Read(&plan); err != nil {
		return Plan{}, err
	} else if len(plan.Windows) == 0 {
		return plan, nil
	}
	tracker, err := machines.Read(site)
	if err != nil {
		return Plan{}, err
	}
	zone := Zone(site)
	for i := range plan.Windows {
		w := &plan.Windows[i]
		if w.Start, w.End = w.Start.In(zone), w.End.In(zone); w.All {
			w.Nodes = site.Nodes
		}
		for j, machine := range w.Machines {
			if w.Machines[j] = tracker.Now(machine); w.Machines[j].Name != "" {
				w.Nodes = append(w.Nodes, tracker.Named(w.Machines[j].Name))
			}
		}
	}
	return plan, nil
}

// Unfinished gives the windows that have not ended at that time.
func (p Plan) Unfinished(at time.Time) []Window {
	return slices.DeleteFunc(slices.Clone(p.Windows), func(w Window) bool { return !w.End.After(at) })
}

// NodesIn gives, by name, the nodes that are in a window at that time. Of several windows it gives the last to end.
func NodesIn(site *racks.Site, at time.Time) (map[string]*Notice, error) {
	plan, err := Read(site)
	nodes := map[string]*Notice{}
	for _, w := range plan.Unfinished(at) {
		if w.Start.After(at) {
			continue
		}
		notice := w.Notice()
		for _, node := range w.Nodes {
			if other := nodes[node.Name]; other == nil || w.End.After(other.End) {
				nodes[node.Name] = &notice
			}
		}
	}
	return nodes, err
}

// Save writes the plan, and the lists that scripts read. The caller has the lock on STATE.
func (p Plan) Save(site *racks.Site) error {
	var addresses, notices []byte
	for _, w := range p.Windows {
		notices = fmt.Appendln(notices, w.Notice().Line())
		for _, node := range w.Nodes {
			addresses = fmt.Appendln(addresses, w.Start.Unix(), w.End.Unix(), node.IP)
		}
	}
	if err := site.State.Windows().Write(p); err != nil {
		return err
	}
	if err := state.ReplaceIfChanged(site.State.WindowAddresses(), addresses, 0o644); err != nil {
		return err
	}
	return state.ReplaceIfChanged(site.State.WindowNotices(), notices, 0o644)
}

// Follow saves the windows under their machines' present names, MACs and addresses.
func Follow(site *racks.Site) error {
	plan, err := Read(site)
	if err == nil && plan.LastID > 0 {
		return plan.Save(site)
	}
	// Windows that are lost or cannot be read must silence no alarm.
	_, _ = state.RemoveFile(site.State.WindowAddresses()), state.RemoveFile(site.State.WindowNotices())
	return err
}
