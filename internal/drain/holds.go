package drain

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"muster/racks"
)

// Admin is the holder behind `muster drain`.
const Admin = "admin"

// Hold is one reason to keep new jobs off a node.
type Hold struct {
	Holder string    `json:"holder"` // Admin, or a word such as "upgrade"
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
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

func holdsFile(site *racks.Site) string { return site.State("drain", "holds.json") }

// Reasons gives the holds by node name. It asks no daemon, so it also lists
// a node that someone has since enabled with qmod.
func Reasons(site *racks.Site) (map[string]Holds, error) {
	holds := map[string]Holds{}
	data, err := os.ReadFile(holdsFile(site))
	if errors.Is(err, fs.ErrNotExist) {
		return holds, nil
	} else if err == nil {
		err = json.Unmarshal(data, &holds)
	}
	if err != nil {
		return nil, fmt.Errorf("the reasons for draining, in %s: %w", holdsFile(site), err)
	}
	return holds, nil
}

func save(site *racks.Site, holds map[string]Holds) error {
	data, err := json.MarshalIndent(holds, "", "\t")
	if err != nil {
		return err
	}
	return racks.ReplaceFile(holdsFile(site), data, 0o644)
}
