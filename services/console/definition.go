package console

import (
	"embed"

	"muster/internal/service"
)

//go:embed labunits
var labUnits embed.FS

// Name is the service's.
const Name = "consoles"

// Definitions declares this directory's services.
var Definitions = []service.Definition{{Name: Name, After: []string{service.Hosts}, Render: render, LabUnits: labUnits}}
