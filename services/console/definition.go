package console

import (
	"embed"

	"muster/internal/service"
)

//go:embed labunits
var labUnits embed.FS

// Definitions declares this directory's services.
var Definitions = []service.Definition{{Name: "consoles", After: []string{service.Hosts}, Render: render, LabUnits: labUnits}}
