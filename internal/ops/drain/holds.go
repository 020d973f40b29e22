package drain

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

// Hold is one reason to keep new jobs off a node.
type Hold struct {
	Holder string    `json:"holder"` // Admin, or a word such as "upgrade"
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
	MAC    string    `json:"mac,omitempty"` // of the machine, which the hold follows
}

// Holds are a node's holds, oldest first, one for each holder.
type Holds []Hold

// Has says whether the holder is among them.
func (h Holds) Has(holder string) bool { return len(h.without(holder)) < len(h) }

func (h Holds) without(holder string) Holds {
	return slices.DeleteFunc(slices.Clone(h), func(hold Hold) bool { return hold.Holder == holder })
}

// String joins the reasons.
func (h Holds) String() string {
	reasons := make([]string, len(h))
	for i, hold := range h {
		reasons[i] = hold.Reason
	}
	return strings.Join(reasons, "; ")
}

// Reasons gives the holds by node name, and by MAC for machines that have left the site. It asks no daemon, so it also lists
// a node that someone has since enabled with qmod.
func Reasons(site *racks.Site) (map[string]Holds, error) {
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
	return machines.Rekey(tracker, holds, func(held Holds) string { return held[0].MAC }, Holds.with), nil
}

// with adds the holds of other holders.
func (h Holds) with(others Holds) Holds {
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
	holds, err := Reasons(site)
	if len(holds) > 0 {
		err = save(site, holds)
	}
	return errors.Join(err, also())
}

type holdsByNode map[string]Holds

// Check finds a hold that has lost its holder.
func (h holdsByNode) Check() error {
	for name, held := range h {
		if len(held) == 0 || held.Has("") {
			return fmt.Errorf("a hold of %s has no holder", name)
		}
	}
	return nil
}

func save(site *racks.Site, holds map[string]Holds) error {
	for _, node := range site.Nodes {
		for i := range holds[node.Name] {
			holds[node.Name][i].MAC = node.MAC.String()
		}
	}
	return site.State.Holds().Write(holds)
}
