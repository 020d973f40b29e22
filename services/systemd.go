package services

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"muster/internal/command"
	"muster/internal/service"
)

// Systemd names the step that gives every daemon of the plan a drop-in. No daemon is restarted for it.
const Systemd = "systemd"

// RestartPause is how long systemd waits before it starts a daemon that has exited.
const RestartPause = 5 * time.Second

const dropIn = `[Unit]
# Each change to the site may restart the daemon.
StartLimitIntervalSec=0
%s
[Service]
# It may exit until the head has its address. Waiting for that instead would hold up the boot, and logins.
Restart=always
RestartSec=%s
%s`

// withDropIns puts the step Systemd first. At boot, daemons then start in the order in which apply starts them.
func (p Plan) withDropIns(dir string) Plan {
	units := service.Service{Reread: reloadUnits}
	for i, step := range p.Steps {
		var earlier []string
		for _, before := range p.Before(step.Name) {
			earlier = append(earlier, before.Daemons...)
		}
		for n, daemon := range step.Daemons {
			order, own := "", ""
			if n == len(step.Daemons)-1 {
				own = step.Unit
			}
			for _, name := range earlier {
				order += fmt.Sprintf("Wants=%s.service\nAfter=%[1]s.service\n", name)
			}
			units.Files = append(units.Files, service.File{
				Path: filepath.Join(dir, daemon+".service.d", "muster.conf"), OnChange: service.Reload,
				Data: fmt.Appendf([]byte(service.Banner), dropIn, order, RestartPause, own),
			})
			earlier = append(earlier, daemon)
		}
		if len(step.Daemons) > 0 {
			p.Steps[i].After = append(slices.Clone(step.After), Systemd)
		}
	}
	p.Steps = slices.Insert(p.Steps, 0, Step{Service: units, Name: Systemd})
	return p
}

// reloadUnits does nothing where systemd is not running, as in the lab.
func reloadUnits(ctx context.Context) (err error) {
	if _, absent := os.Stat("/run/systemd/system"); absent == nil {
		_, err = command.Run(ctx, "systemctl", "daemon-reload")
	}
	return err
}
