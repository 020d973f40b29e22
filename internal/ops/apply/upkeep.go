package apply

import (
	"fmt"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/service"
	"muster/internal/state/secrets"
	"muster/racks"
	"muster/services/bacula"
	"muster/services/health"
)

// pluginScript spares Nagios's settings the quoting of the site's directory, and shows Nagios muster's errors.
const pluginScript = `#!/bin/sh
%sPATH=$PATH:/usr/local/bin:/usr/local/sbin exec muster --site %s "$@" 2>&1
`

// upkeep is the health checks and the backups, for both of which Nagios runs muster.
func upkeep(site *racks.Site, keys *secrets.Store) []service.Service {
	plugin := service.File{Path: site.State.Libexec("muster"), Data: fmt.Appendf(nil, pluginScript, service.Banner, shellescape.Quote(site.Dir))}
	muster := "/bin/sh " + plugin.Path
	services := []service.Service{{Name: "plugins", Files: []service.File{plugin}}}
	if site.Services.Scheduler {
		services = append(services, health.Service(site, muster))
	}
	if site.Backup.Wanted() {
		services = append(services, bacula.Services(site, keys, muster)...)
	}
	return services
}
