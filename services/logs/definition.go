// Package logs keeps the head's logs small.
package logs

import (
	"fmt"

	"muster/internal/platform"
	"muster/internal/service"
	"muster/racks"
)

// Definitions declares this directory's services.
var Definitions = []service.Definition{{
	Name: "log rotation", Render: service.FromSite(rotation),
	Wanted: func(site *racks.Site) bool { return site.Services.Dnsmasq },
}}

func rotation(site *racks.Site) (service.Service, error) {
	text := fmt.Appendf([]byte(service.Banner), site.Platform.LogRotation, platform.DnsmasqLog)
	return service.Service{Files: []service.File{{Path: site.Platform.LogRotationFile, Data: text}}}, nil
}
