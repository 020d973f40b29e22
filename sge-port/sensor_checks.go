package sge

import (
	"context"

	"muster/racks"
)

// checksValue is the load value in which a sensor reports on the site's own checks.
const checksValue = "muster_checks"

func allComplexes(site *racks.Site) object {
	return append(complexPolicy(site), attribute{checksValue, checksValue + " STRING == NO NO NONE 0"})
}

// CheckReport is what a node last said of the site's checks.
type CheckReport struct {
	// Results has a word NAME:VERSION:RESULT for each check that has run, then "[KIND] text" for each that only warns.
	Results string
	Faults  string // as in a Reading
}

// CheckReports gives the report of each node whose execd qmaster hears.
func (c Cell) CheckReports(ctx context.Context) (map[string]CheckReport, error) {
	hosts, err := c.hostResources(ctx, checksValue, "muster_health")
	reports := make(map[string]CheckReport, len(hosts))
	for name, values := range hosts {
		if values.has("muster_health") {
			reports[name] = CheckReport{values.text(checksValue), values.text("muster_health")}
		}
	}
	return reports, err
}
