// Package nagios renders Nagios's configuration: the nodes by rack, and their checks.
package nagios

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
)

const (
	// maxHostCacheSeconds is Nagios's own default for how long a host's last result stands in for a check.
	maxHostCacheSeconds = 15
)

var (
	//go:embed nagios.cfg.tmpl
	mainTemplate string
	//go:embed commands.cfg.tmpl
	commandsTemplate string
	//go:embed check_rack.sh
	checkRack []byte
	//go:embed check_node.sh
	checkNode []byte
)

// render is the head's Nagios. It runs the checks that the others ask for beside its own.
func render(site *racks.Site, others []service.Service) service.Service {
	config := site.Platform.Nagios.Config
	settings := struct {
		*racks.Site
		Dir, LocalDir, LogDir string
		UnlessOff             string // goes before each check of a node
		HostCacheSeconds      int
		Days                  []string
		Checks                []service.Monitor
	}{
		Site: site, Dir: filepath.Join(filepath.Dir(config), "muster"), LocalDir: filepath.Join(filepath.Dir(config), "local"),
		LogDir: filepath.Dir(site.Platform.NagiosLog), Days: strings.Fields("monday tuesday wednesday thursday friday saturday sunday"),
		HostCacheSeconds: min(site.Nagios.CheckSeconds, maxHostCacheSeconds),
	}
	settings.UnlessOff = fmt.Sprintf("/bin/sh %s/check_node %s %s $HOSTADDRESS$", settings.Dir, site.State.PoweredOffList(), site.State.WindowAddresses())
	checks := ownChecks(site)
	for _, other := range others {
		checks = append(checks, other.Monitors...)
	}
	for _, check := range checks {
		if check.OnHead || slices.ContainsFunc(site.Nodes, concerns(check)) { // Nagios refuses a service of no host
			if check.Only != nil && !slices.ContainsFunc(site.Nodes, func(node *racks.Node) bool { return !check.Only(node) }) {
				check.Only = nil
			}
			settings.Checks = append(settings.Checks, check)
		}
	}
	return service.Service{
		Files: []service.File{
			{Path: filepath.Join(settings.Dir, "check_rack"), Data: checkRack},
			{Path: filepath.Join(settings.Dir, "check_node"), Data: checkNode},
			{Path: filepath.Join(settings.Dir, "commands.cfg"), Data: service.RenderConfig(commandsTemplate, settings), OnChange: service.Reload},
			{Path: filepath.Join(settings.Dir, "nodes.cfg"), Data: append(nodeObjects(site, settings.Checks), hostObjects(site)...), OnChange: service.Reload},
			{Path: config, Data: service.RenderConfig(mainTemplate, settings), OnChange: service.Restart},
		},
		Check: func(ctx context.Context, staged func(string) string) error {
			// Nagios's checker does not look for them, and every host would be down.
			if _, err := os.Stat(filepath.Join(site.Platform.NagiosPlugins, "check_ping")); err != nil {
				return command.NotInstalled{What: "Nagios's check_ping", Package: site.Platform.NagiosPluginsPackage}
			}
			if err := os.MkdirAll(settings.LocalDir, 0o755); err != nil {
				return err
			}
			return verify(ctx, site.Platform.NagiosProgram, staged(config))
		},
		Daemons: []string{site.Platform.Nagios.Name},
		// The query handler answers only once Nagios is in its event loop. A reload before that is lost.
		Alive: func(ctx context.Context) error {
			return service.SocketAnswers(ctx, "Nagios", site.Platform.NagiosVar+"/rw/nagios.qh", "#echo up\x00")
		},
		Sync: func(_ context.Context, dryRun bool, _ func(string)) error {
			if dryRun {
				return nil
			}
			// The check `off` removes the mark of a node that has come back.
			dir := site.State.PoweredOff().Dir()
			return cmp.Or(os.MkdirAll(dir, 0o755), service.GiveTo("nagios", dir))
		},
	}
}

// verify keeps the lines that name a fault, which Nagios buries in pages of advice.
func verify(ctx context.Context, program, config string) error {
	report, err := command.Run(ctx, program, "-v", config)
	var faults []string
	for line := range strings.Lines(report) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "Error") {
			faults = append(faults, line)
		}
	}
	if err != nil && len(faults) > 0 {
		return fmt.Errorf("%s", strings.Join(faults[:min(len(faults), 5)], "\n\t"))
	}
	return err
}

func ownChecks(site *racks.Site) []service.Monitor {
	plugins := site.Platform.NagiosPlugins
	return []service.Monitor{
		{Name: "ping", Command: plugins + "/check_ping -H $HOSTADDRESS$ -w 500,40% -c 2000,80% -p 2"},
		{Name: "ssh", Command: plugins + "/check_ssh $HOSTADDRESS$"},
		{Name: "space", Command: plugins + "/check_disk -w 5% -c 2% -p " + site.State.Dir, OnHead: true},
		{Name: "off", Command: service.MusterCommand(site) + " power recheck", OnHead: true},
	}
}
