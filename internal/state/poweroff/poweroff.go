// Package poweroff remembers which nodes muster switched off, so that nothing takes them for dead.
//
// A mark says only that the node was off on purpose when it was made. nodestate decides whether it still holds.
package poweroff

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"muster/internal/state"
	"muster/internal/state/history"
	"muster/internal/state/machines"
	"muster/racks"
)

// Mark says when a node was switched off, by whom and why.
type Mark struct {
	Since  time.Time `json:"since"`
	By     string    `json:"by"`
	Reason string    `json:"reason,omitempty"`
	MAC    string    `json:"mac,omitempty"` // of the machine, which the mark follows

	Saving Saving    `json:"saving,omitempty"`
	Until  time.Time `json:"until,omitzero"` // see Outlasts
}

// NewMark is a mark of this moment.
func NewMark(reason string) Mark {
	return Mark{Since: time.Now(), By: history.Person(), Reason: reason}
}

func (m Mark) String() string {
	if m.Saving == Starting {
		return "being started " + m.Reason
	} else if m.Reason == "" {
		return "switched off by " + m.By
	}
	return "switched off by " + m.By + ": " + m.Reason
}

// Marks are keyed by node name.
type Marks map[string]Mark

// Check finds a mark that has lost a part.
func (m Marks) Check() error {
	for name, mark := range m {
		if mark.Since.IsZero() || mark.MAC == "" {
			return fmt.Errorf("the entry of %s is incomplete", name)
		}
	}
	return nil
}

// Read gives the marks under their machines' present names, and by MAC for those that have left the site. Any user may call it.
func Read(site *racks.Site) (Marks, error) {
	marks := Marks{}
	if _, err := site.State.PoweredOff().Read(&marks); err != nil {
		return nil, err
	} else if len(marks) == 0 {
		return Marks{}, nil
	}
	tracker, err := machines.Read(site)
	if err != nil {
		return nil, err
	}
	return machines.Rekey(tracker, marks, func(mark Mark) string { return mark.MAC }, func(first, _ Mark) Mark { return first }), nil
}

// Edit changes the marks under their lock, and writes Nagios's list to match.
func Edit(site *racks.Site, change func(Marks)) error {
	file := site.State.PoweredOff()
	_, missing := os.Stat(file.Dir())
	unlock, err := file.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if missing != nil { // whatever the umask
		if err := os.Chmod(file.Dir(), 0o755); err != nil {
			return err
		}
	}
	marks, err := Read(site)
	if err != nil {
		// Marks that cannot be read can no longer be cleared, so they must silence nothing.
		_ = os.Remove(site.State.PoweredOffList())
		return err
	}
	change(marks)
	// A machine that leaves the site loses its mark, since nothing watches it while it is away.
	kept := Marks{}
	var list []byte
	for _, node := range site.Nodes {
		if mark, marked := marks[node.Name]; marked {
			mark.MAC = node.MAC.String()
			kept[node.Name], list = mark, fmt.Appendf(list, "%s\n", node.IP)
		}
	}
	if err := file.Write(kept); err != nil {
		return err
	}
	return state.ReplaceIfChanged(site.State.PoweredOffList(), list, 0o644)
}

// Clear removes the nodes' marks.
func Clear(site *racks.Site, nodes []*racks.Node) error {
	if neverUsed(site) {
		return nil
	}
	return Edit(site, func(marks Marks) {
		for _, node := range nodes {
			delete(marks, node.Name)
		}
	})
}

// Follow files the marks under their machines' present names, MACs and addresses.
func Follow(site *racks.Site) error { return Clear(site, nil) }

func neverUsed(site *racks.Site) bool {
	_, errFile := os.Stat(site.State.PoweredOff().Path)
	_, errList := os.Stat(site.State.PoweredOffList())
	return errors.Is(errFile, fs.ErrNotExist) && errors.Is(errList, fs.ErrNotExist)
}
