// Package auto has cron run the automatic steps, and Nagios watch that it does. The steps are in internal/ops/auto.
package auto

import (
	"context"
	"fmt"
	"os"
	"time"

	"muster/internal/service"
	"muster/internal/state/rounds"
	"muster/racks"
)

// Definitions declares this directory's services.
var Definitions = []service.Definition{{
	Name: "auto", After: []string{service.Plugins}, Render: service.FromSite(render),
	Checks: []service.Check{{Name: "auto", Run: checkRounds, Wanted: func(site *racks.Site) bool { return site.Services.Scheduler }}},
}}

const cronJob = `PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
* * * * * root %s auto run --unless-paused | logger -t muster-auto
`

func render(site *racks.Site) (service.Service, error) {
	if !site.Services.Scheduler {
		return service.Remove(site.Platform.AutoFile), nil
	}
	muster := service.MusterCommand(site)
	return service.Service{
		Files:    []service.File{{Path: site.Platform.AutoFile, Data: fmt.Appendf([]byte(service.Banner), cronJob, muster)}},
		Monitors: []service.Monitor{{Name: "auto", Command: muster + " auto status", OnHead: true}},
		Sync: func(_ context.Context, dryRun bool, _ func(string)) error {
			if dryRun {
				return nil
			}
			return os.MkdirAll(site.State.Auto(), 0o755)
		},
	}, nil
}

func checkRounds(_ context.Context, site *racks.Site) service.Finding {
	status, err := rounds.Read(site, time.Now())
	if err != nil {
		return service.Warn(err, "until then no automatic step runs")
	} else if status.Failing {
		return service.Warn(status.Summary, "see that cron is installed and running; `muster auto run` shows what a round does")
	}
	return service.Pass("%s", status.Summary)
}
