package nodestate

import (
	"errors"
	"time"

	"muster/internal/state/windows"
	"muster/racks"
)

// addMaintenance marks the nodes that are in a window now.
func (r *Report) addMaintenance(site *racks.Site) {
	inWindow, err := windows.NodesIn(site, time.Now())
	if err != nil {
		r.OffErr = errors.Join(r.OffErr, err)
	}
	for i := range r.Nodes {
		r.Nodes[i].Maintenance = inWindow[r.Nodes[i].Name]
	}
}
