package health

import (
	"muster/internal/service"
	"muster/racks"
)

// Definitions declares this directory's services.
var Definitions = []service.Definition{{
	Name: "health", After: []string{service.NodeSettings},
	Wanted: func(site *racks.Site) bool { return site.Services.Scheduler },
	Render: func(in service.Input) (service.Service, error) { return render(in.Site), nil },
}}
