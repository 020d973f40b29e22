package nagios

import (
	"context"
	"embed"
	"fmt"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/service"
	"muster/racks"
)

//go:embed labunits
var labUnits embed.FS

// Definitions declares this directory's services.
var Definitions = []service.Definition{
	{Name: service.Plugins, Render: renderPlugin},
	{
		Name: "nagios", After: []string{service.Hosts, service.Plugins}, Gathers: true,
		Wanted:   func(site *racks.Site) bool { return site.Services.Nagios },
		Render:   func(in service.Input) (service.Service, error) { return render(in.Site, in.Others), nil },
		Checks:   []service.Check{{Name: "nagios", Run: checkRunning}},
		LabUnits: labUnits, LabNeeds: map[string]string{"nagios4": "nagios4-core"},
	},
}

// pluginScript spares Nagios's settings the quoting of the site's directory, and shows Nagios muster's errors.
const pluginScript = `#!/bin/sh
%sPATH=$PATH:/usr/local/bin:/usr/local/sbin exec muster --site %s "$@" 2>&1
`

func renderPlugin(in service.Input) (service.Service, error) {
	script := fmt.Appendf(nil, pluginScript, service.Banner, shellescape.Quote(in.Site.Dir))
	return service.Service{Files: []service.File{{Path: service.MusterPlugin(in.Site), Data: script}}}, nil
}

func checkRunning(_ context.Context, site *racks.Site) service.Finding {
	problems, err := Problems(site)
	if err != nil {
		return service.Fail(err, service.Reapply+"; if that does not help, read "+site.Platform.NagiosLog)
	}
	return service.Pass("it is running, and knows of %d problems", len(problems))
}
