package machines

import (
	"os"
	"strings"

	"muster/racks"
)

// guessApplied stands in for machines.json where an earlier muster made the last apply. It reads other
// files of that apply, since nodes.csv may have been edited since. Their owners report any damage to them.
func guessApplied(site *racks.Site) appliedMACs {
	applied := appliedMACs{}
	if leases, err := os.ReadFile(site.State.DHCPHosts()); err == nil && site.Services.Dnsmasq {
		for line := range strings.Lines(string(leases)) {
			if fields := strings.Split(strings.TrimSpace(line), ","); len(fields) >= 3 && line[0] != '#' {
				applied[fields[len(fields)-1]] = fields[0]
			}
		}
	} else {
		var scheduler struct{ Hosts map[string]bool }
		var records map[string]struct{ MAC string }
		_, _ = site.State.Scheduler().Read(&scheduler)
		_, _ = site.State.HealthRecords().Read(&records)
		for name := range scheduler.Hosts {
			applied[name] = records[name].MAC
		}
	}
	if len(applied) == 0 || applied.Check() != nil {
		return macsOf(site)
	}
	return applied
}
