// Package health keeps jobs off faulty nodes, tells Nagios why, and remembers what failed.
//
// Each execd runs the scripts in node/ as a load sensor, so a fault stops new jobs
// with no help from the head. There Nagios runs ops/survey, which adds to the records.
package health

import (
	"context"
	"embed"
	"fmt"
	"path"
	"strconv"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

//go:embed node check_health.sh
var scripts embed.FS

func script(name, dest string) service.File {
	data, _ := scripts.ReadFile(name)
	return service.File{Path: dest, Data: data, Mode: 0o755}
}

// render is the nodes' sensor and Nagios's checks.
func render(site *racks.Site) service.Service {
	muster := service.MusterCommand(site)
	images := []byte(service.Banner)
	for _, node := range site.Nodes {
		if image := node.Image; image != "" {
			images = fmt.Appendf(images, "%s %s\n", node.Name, image)
		}
	}
	plugin := site.State.Libexec("check_health")
	rendered := service.Service{
		Files: []service.File{script("check_health.sh", plugin), {Path: site.State.Health("images"), Data: images}},
		Sync: func(_ context.Context, dryRun bool, report func(string)) error {
			if dryRun {
				return nil
			}
			return noteBoards(site, report)
		},
		NodeFiles: []service.File{
			script("node/sensor", service.HealthSensor),
			script("node/probe", onNode("probe")),
			script("node/run-check", onNode("run-check")),
			script("node/smart", onNode("smart")),
			script("node/mca", onNode("mca")),
			script("node/configure.sh", "/etc/muster/configure.d/health.sh"),
		},
		NodeSettings: func(profile *racks.Profile) map[string]string { return nodeSettings(site.Health, profile) },
		Monitors: []service.Monitor{
			{Name: "survey", Command: muster + " health survey", OnHead: true},
			{Name: "health", Command: fmt.Sprintf("/bin/sh %s %s $HOSTNAME$", plugin, recordPath(site, verdictsFile)), Only: (*racks.Node).RunsJobs},
		},
	}
	addChecks(&rendered, site)
	return rendered
}

// onNode gives the path of a file beside the sensor.
func onNode(name string) string { return path.Join(path.Dir(service.HealthSensor), name) }

func nodeSettings(health racks.Health, profile *racks.Profile) map[string]string {
	diskless := "NO"
	if profile.Diskless {
		diskless = "YES"
	}
	return map[string]string{
		"muster_health_corrected_per_day": strconv.Itoa(health.CorrectedPerDay),
		"muster_health_diskless":          diskless,
		"muster_health_full_percent":      strconv.Itoa(health.FullPercent),
		"muster_health_ignore":            strings.Join(health.Ignore, " "),
	}
}
