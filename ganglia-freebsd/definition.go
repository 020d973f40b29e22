package ganglia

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
	{
		Name: "gmond", After: []string{service.Hosts}, Render: service.FromSite(gmond),
		Wanted:   func(site *racks.Site) bool { return site.Services.Ganglia },
		Checks:   []service.Check{{Name: "ganglia", Run: checkCollector}},
		LabUnits: labUnits, LabNeeds: map[string]string{"gmond": "ganglia-monitor"},
	},
	{
		Name: "gmetad", After: []string{service.Hosts}, Render: service.FromSite(gmetad),
		Wanted:   func(site *racks.Site) bool { return site.Services.Ganglia && site.Services.Gmetad },
		LabNeeds: map[string]string{"gmetad": "gmetad"},
	},
}

func checkCollector(ctx context.Context, _ *racks.Site) service.Finding {
	hosts, err := Read(ctx)
	if err != nil {
		return service.Fail(err, service.Reapply)
	}
	return service.Pass("gmond hears %d machines", len(hosts))
}
