package munge

import (
	"embed"

	"muster/internal/service"
)

//go:embed labunits
var labUnits embed.FS

// Definitions declares this directory's services.
var Definitions = []service.Definition{{
	Name: service.Munge, LabUnits: labUnits, LabNeeds: map[string]string{"munged": "munge"},
	Render: func(in service.Input) (service.Service, error) { return render(in.Site, in.Secrets), nil },
}}
