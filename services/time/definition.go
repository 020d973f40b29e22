package ntp

import (
	"embed"

	"muster/internal/service"
	"muster/racks"
)

//go:embed labunits
var labUnits embed.FS

// Definitions declares this directory's services.
var Definitions = []service.Definition{
	{
		Name: "time", Wanted: servesTime, Render: service.FromSite(render),
		Checks:   []service.Check{{Name: "time", Run: checkServed, Wanted: func(site *racks.Site) bool { return !service.IsOff(site.Services.NTP) }}},
		LabUnits: labUnits, LabNeeds: map[string]string{"chronyd": "chrony"},
	},
	{Name: "time zone", Render: service.FromSite(renderZone), Checks: []service.Check{{Name: "timezone", Run: checkZone}}},
}
