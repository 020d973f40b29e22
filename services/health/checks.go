package health

import (
	"fmt"

	"muster/internal/service"
	"muster/racks"
)

// addChecks gives the nodes the site's own checks. After a fault in one, they keep those that they had.
func addChecks(rendered *service.Service, site *racks.Site) {
	checks, _, err := site.ReadChecks()
	switch {
	case err != nil:
		rendered.Omitted = map[string]error{racks.ChecksDir: err}
		// Without this note the nodes' stamps would say that they have no checks, and no push would remove the old ones.
		note := service.File{Path: onNode("checks.kept"), Data: []byte("The site's checks have a fault, so these are earlier ones.\n")}
		rendered.NodeFiles = append(rendered.NodeFiles, note)
	case len(checks) == 0:
		return
	default:
		rendered.ProfileFiles = func(profile *racks.Profile) []service.File { return checkFiles(site.Health, checks.Of(profile)) }
	}
	rendered.Monitors = append(rendered.Monitors, service.Monitor{Name: "checks", Command: service.MusterCommand(site) + " health checks --summary", OnHead: true})
}

// checkFiles are the scripts, and the probe's list of them.
func checkFiles(settings racks.Health, checks []*racks.Check) (files []service.File) {
	if len(checks) == 0 {
		return nil
	}
	var list []byte
	for _, check := range checks {
		file, ruling := service.File{Path: onNode("checks/" + check.Name), Data: check.Script, Mode: 0o755}, "-"
		if check.Private {
			file.Mode = 0o700
		}
		if settings.MaxPercent(check.Name) == 0 {
			ruling = Warn
		}
		files = append(files, file)
		list = fmt.Appendf(list, "%s %s %.0f %.0f %s\n", check.Name, check.Version, check.Every.Seconds(), check.Timeout.Seconds(), ruling)
	}
	return append(files, service.File{Path: onNode("checks.list"), Data: list})
}
