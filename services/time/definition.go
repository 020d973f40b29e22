package ntp

import (
	"embed"

	"muster/internal/service"
	"muster/racks"
)

//go:embed labunits
var labUnits embed.FS

// Definitions declares this directory's services.
var Definitions = []service.Definition{{
	Name: "time", Wanted: (*racks.Site).ServesTime, Render: service.FromSite(render),
	LabUnits: labUnits, LabNeeds: map[string]string{"chronyd": "chrony"},
}}
