// Package logs gathers the nodes' logs on the head, and keeps all logs small.
package logs

import (
	"embed"

	"muster/internal/service"
	"muster/racks"
)

//go:embed labunits
var labUnits embed.FS

// Definitions declares this directory's services. Each removes its files when it is off.
var Definitions = []service.Definition{
	{
		Name: "logs", Render: service.FromSite(gather), LabUnits: labUnits,
		Checks: []service.Check{{Name: "logs", Run: checkGathering, Wanted: func(site *racks.Site) bool { return !service.IsOff(site.Services.Logs) }}},
	},
	{
		Name: "log rotation", Render: service.FromSite(rotation),
		Checks: []service.Check{{Name: "rotation", Run: checkRotation, Wanted: func(site *racks.Site) bool { return !service.IsOff(site.Services.Rotation) }}},
	},
}
