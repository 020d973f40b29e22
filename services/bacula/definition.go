package bacula

import (
	"context"
	"embed"

	"muster/internal/service"
	"muster/racks"
)

//go:embed labunits
var labUnits embed.FS

// Definitions declares this directory's services.
var Definitions = []service.Definition{
	{Name: ServiceNames[0], After: after, Wanted: wanted, Render: renderStorage, LabUnits: labUnits},
	{Name: ServiceNames[1], After: after, Wanted: wanted, Render: renderClient},
	{
		Name: ServiceNames[2], After: after, Wanted: wanted, Render: renderDirector,
		Checks: []service.Check{{Name: "backups", Run: checkBackups, Wanted: service.Always}},
	},
}

// ServiceNames are those of Bacula's three daemons, which listen on the head's loopback.
var ServiceNames = []string{"backup storage", "backup client", "backup director"}

var after = []string{service.Hosts}

func wanted(site *racks.Site) bool { return site.Backup.Wanted() }

func checkBackups(_ context.Context, site *racks.Site) service.Finding {
	age, err := Age(site)
	if !site.Backup.Wanted() {
		return service.Warn("the site has none", "set volumes or changer under [backup] in cluster.toml, then "+service.Reapply)
	} else if err != nil {
		return service.Fail(err, "run `muster backup run`, which says why a job fails")
	}
	return service.Pass("every job has succeeded within %d hours", int(age.Hours())+1)
}
