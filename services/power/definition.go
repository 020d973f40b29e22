package power

import (
	"muster/internal/service"
	"muster/racks"
)

// Definitions declares this directory's services.
var Definitions = []service.Definition{{
	Name: "power", Wanted: func(site *racks.Site) bool { return len(site.Controllers) > 0 },
	Render: func(in service.Input) (service.Service, error) { return render(in.Site), nil },
}}
