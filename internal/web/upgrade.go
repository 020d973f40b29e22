package web

import (
	"time"

	"muster/internal/ops/upgrade"
	"muster/racks"
	"muster/racks/nodeset"
)

// Upgrade is the progress of the present or last `muster upgrade`.
type Upgrade struct {
	Image   string    `json:"image"`
	Phase   string    `json:"phase"`
	Running bool      `json:"running"` // a muster is working on it
	Ended   bool      `json:"ended"`
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	Failure string    `json:"failure,omitempty"` // why it rolls back
	Done    int       `json:"nodes_upgraded"`
	Total   int       `json:"nodes"`
	Stages  []Stage   `json:"stages"`
}

// Stage is the nodes that have come equally far in an upgrade.
type Stage struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	Nodes string `json:"nodes"` // a node set
}

// Recent says whether the upgrade still belongs on the first page.
func (u *Upgrade) Recent() bool { return !u.Ended || time.Since(u.Updated) < day }

func readUpgrade(site *racks.Site) (*Upgrade, error) {
	progress, err := upgrade.Read(site)
	if progress == nil || err != nil {
		return nil, err
	}
	u := &Upgrade{
		Image: progress.Image, Phase: string(progress.Phase), Running: progress.Running, Ended: progress.Ended(),
		Started: progress.Started, Updated: progress.Updated, Failure: progress.Reason,
		Done: len(progress.In(upgrade.Upgraded)), Total: len(progress.Nodes),
	}
	for _, state := range upgrade.States {
		if names := upgrade.Names(progress.In(state)); len(names) > 0 {
			u.Stages = append(u.Stages, Stage{progress.Word(state), len(names), nodeset.Fold(names)})
		}
	}
	return u, nil
}
