// Package mail takes the nodes' mail to the head's own mail system.
package mail

import (
	"embed"

	"muster/internal/service"
	"muster/racks"
)

//go:embed labunits
var labUnits embed.FS

// Definitions declares this directory's services. sendmail sleeps for a minute if it cannot look up the head's name.
var Definitions = []service.Definition{{
	Name: "mail", After: []string{service.Hosts}, Render: service.FromSite(render), LabUnits: labUnits,
	Checks: []service.Check{{Name: "mail", Run: check, Wanted: func(site *racks.Site) bool { return !service.IsOff(site.Services.Mail) }}},
}}
