package sge

import (
	"embed"

	"muster/internal/service"
	"muster/racks"
)

//go:embed labunits
var labUnits embed.FS

// Definitions declares this directory's services.
var Definitions = []service.Definition{{
	Name: Name, After: []string{service.Hosts, service.Users, service.Munge, service.NodeSettings}, Render: service.FromSite(render),
	Wanted: func(site *racks.Site) bool { return site.Services.Scheduler },
	Keeps: func(site *racks.Site) service.Data {
		return service.Data{Dirs: site.Platform.SGEState, Owner: "sgeadmin", Daemon: site.Platform.Qmaster}
	},
	LabUnits: labUnits,
	LabNeeds: map[string]string{"sge_qmaster": "gridengine-master", "sge_execd": "gridengine-exec", "qconf": "gridengine-client"},
}}

// Name is the service's.
const Name = "scheduler"
