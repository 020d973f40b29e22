package racks

import (
	"os"
	"strings"
)

// guessApplied stands in for machines.json where an earlier muster made the last apply. It reads other
// files of that apply, since nodes.csv may have been edited since. Their owners report any damage to them.
func guessApplied(site *Site) appliedMACs {
	applied := appliedMACs{}
	if leases, err := os.ReadFile(site.State("dnsmasq", "dhcp-hosts")); err == nil && site.Services.Dnsmasq {
		for line := range strings.Lines(string(leases)) {
			if fields := strings.Split(strings.TrimSpace(line), ","); len(fields) == 3 {
				applied[fields[2]] = fields[0]
			}
		}
	} else {
		var scheduler struct{ Hosts map[string]bool }
		var records map[string]struct{ MAC string }
		_, _ = ReadState(site.State("scheduler.json"), &scheduler, "")
		_, _ = ReadState(site.State("nodeconf", "health", "records", "records.json"), &records, "")
		for name := range scheduler.Hosts {
			applied[name] = records[name].MAC
		}
	}
	if len(applied) == 0 || applied.Check() != nil {
		return macsOf(site)
	}
	return applied
}
