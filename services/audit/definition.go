// Package audit has Nagios watch the images for known security holes. The audit itself is in internal/ops/audit.
package audit

import (
	"cmp"
	"context"
	"os"

	"muster/internal/service"
	"muster/racks"
)

// Definitions declares this directory's services. A site must ask for this one, since its head may have no way to get VuXML.
var Definitions = []service.Definition{{
	Name: "audit", Render: service.FromSite(render),
	Wanted: func(site *racks.Site) bool { return site.Audit.Watch && site.Services.Nagios },
}}

func render(site *racks.Site) (service.Service, error) {
	return service.Service{
		Monitors: []service.Monitor{{Name: "audit", Command: service.MusterCommand(site) + " image audit --check", OnHead: true}},
		Sync: func(_ context.Context, dryRun bool, _ func(string)) error {
			if dryRun {
				return nil
			}
			return cmp.Or(os.MkdirAll(site.State.Audit(), 0o755), service.GiveTo("nagios", site.State.Audit()))
		},
	}, nil
}
