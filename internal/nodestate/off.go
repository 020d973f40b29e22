package nodestate

import (
	"cmp"
	"context"

	"muster/internal/state/poweroff"
	"muster/racks"
	"muster/services/power"
)

// addOff keeps the marks of nodes that give no sign of life. The others were switched on behind muster's back,
// so their marks are removed: otherwise their next failure would pass for off on purpose.
// The marks were read before the nodes were asked.
func (r *Report) addOff(site *racks.Site, marks poweroff.Marks) {
	stale := poweroff.Marks{}
	for i := range r.Nodes {
		node := &r.Nodes[i]
		if mark, marked := marks[node.Name]; marked && (node.ports.alive || node.Power == power.On) && !mark.Outlasts(node.ports.execd) {
			stale[node.Name] = mark
		} else if marked {
			mark.MAC = "" // which the web does not publish
			node.Off = &mark
		}
	}
	if len(stale) == 0 {
		return
	}
	r.clearErr = poweroff.Edit(site, func(now poweroff.Marks) {
		for name, mark := range stale {
			if now[name].Since.Equal(mark.Since) { // a later mark is of a power cut since the node answered
				delete(now, name)
			}
		}
	})
}

// RecheckOff asks only the nodes that are marked, removes the marks of those that answer, and gives the others.
// Collect does the same, but quietly leaves the marks if the user may not write them.
func RecheckOff(ctx context.Context, site *racks.Site) ([]*racks.Node, error) {
	// Nagios's list may be behind, after a kill or if the marks were deleted or damaged.
	// It is written before the probes, during which the site may change.
	if err := poweroff.Follow(site); err != nil {
		return nil, err
	}
	report := Collect(ctx, site, site.Nodes, AskOff)
	var off []*racks.Node
	for i, node := range site.Nodes {
		if report.Nodes[i].Off != nil {
			off = append(off, node)
		}
	}
	return off, cmp.Or(report.OffErr, report.clearErr)
}

// NotOff leaves out the nodes that are marked as off, and asks none.
func NotOff(site *racks.Site, nodes []*racks.Node) (on []*racks.Node, err error) {
	marks, err := poweroff.Read(site)
	for _, node := range nodes {
		if _, marked := marks[node.Name]; !marked {
			on = append(on, node)
		}
	}
	return on, err
}
