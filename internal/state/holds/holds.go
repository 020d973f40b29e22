// Package holds remembers who drained each node, and why. ops/drain places and lifts them.
package holds

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"muster/internal/state"
	"muster/internal/state/machines"
	"muster/racks"
)

// Admin is the holder behind `muster drain`.
const Admin = "admin"

// The holders that keep a faulty or untested node out until the admin resumes it.
const (
	BlackHole = "black-hole"
	Repair    = "repair"
	BurnIn    = "burn-in"
)

// Hold is one reason to keep new jobs off a node.
type Hold struct {
	Holder string    `json:"holder"` // Admin, or a word such as "upgrade"
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
	MAC    string    `json:"mac,omitempty"` // of the machine, which the hold follows
}

// List is a node's holds, oldest first, one for each holder.
type List []Hold

// Has says whether the holder is among them.
func (h List) Has(holder string) bool { return len(h.Without(holder)) < len(h) }

// Without leaves out the holder's hold.
func (h List) Without(holder string) List {
	return slices.DeleteFunc(slices.Clone(h), func(hold Hold) bool { return hold.Holder == holder })
}

// String joins the reasons.
func (h List) String() string {
	reasons := make([]string, len(h))
	for i, hold := range h {
		reasons[i] = hold.Reason
	}
	return strings.Join(reasons, "; ")
}

// Read gives the holds by node name, and by MAC for machines that have left the site. It asks no daemon, so it also lists
// a node that someone has since enabled with qmod.
func Read(site *racks.Site) (map[string]List, error) {
	holds := holdsByNode{}
	if _, err := site.State.Holds().Read(&holds); err != nil {
		return nil, err
	}
	if len(holds) == 0 {
		return holds, nil
	}
	tracker, err := machines.Read(site)
	if err != nil {
		return nil, err
	}
	return machines.Rekey(tracker, holds, func(held List) string { return held[0].MAC }, List.with), nil
}

// with adds the holds of other holders.
func (h List) with(others List) List {
	return append(h, slices.DeleteFunc(others, func(hold Hold) bool { return h.Has(hold.Holder) })...)
}

// Follow files the holds under their machines' present names. It runs also under the same lock,
// so that no node is drained or resumed meanwhile.
func Follow(site *racks.Site, also func() error) error {
	dir := site.State.Holds().Dir()
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return also()
	}
	unlock, err := state.LockDir(dir)
	if err != nil {
		return err
	}
	defer unlock()
	holds, err := Read(site)
	if len(holds) > 0 {
		err = Save(site, holds)
	}
	return errors.Join(err, also())
}

type holdsByNode map[string]List

// Check finds a hold that has lost its holder.
func (h holdsByNode) Check() error {
	for name, held := range h {
		if len(held) == 0 || held.Has("") {
			return fmt.Errorf("a hold of %s has no holder", name)
		}
	}
	return nil
}

// Save replaces the holds. The caller has the lock on their directory.
func Save(site *racks.Site, holds map[string]List) error {
	for _, node := range site.Nodes {
		for i := range holds[node.Name] {
			holds[node.Name][i].MAC = node.MAC.String()
		}
	}
	return site.State.Holds().Write(holds)
}
