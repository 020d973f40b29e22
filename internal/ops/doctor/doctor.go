// Package doctor checks the head's chain, in the order in which a booting node needs it, and says how to fix it.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"muster/internal/ops/apply"
	"muster/internal/ops/rotate"
	"muster/internal/service"
	"muster/racks"
	"muster/services"
	sge "muster/sge-port"
)

// checkLimit bounds each check, so that a hung daemon is a finding.
const checkLimit = 90 * time.Second

// headChecks come first, since every service rests on them.
var headChecks = []service.Check{
	{Name: "head", Run: hostName},
	{Name: "space", Run: freeSpace},
	{Name: "daemons", Run: daemons},
	{Name: "settings", Run: applied},
}

// nodeChecks take the head and the nodes together. Each follows the checks of the service that it is listed under.
var nodeChecks = map[string][]service.Check{
	"nfs":    {{Name: "ssh", Run: login, Wanted: hasNodes}, rotate.Check},
	sge.Name: {{Name: "qmaster", Run: qmaster}, {Name: "munge", Run: identity}},
}

func hasNodes(site *racks.Site) bool { return len(site.Nodes) > 0 }

// Examine changes nothing. It stops at a fault in the site or the machine, on which all else rests.
// Off the head it connects to nothing, unless probe is set.
func Examine(ctx context.Context, dir string, probe bool) []service.Finding {
	site, err := racks.Load(dir)
	if err != nil {
		return []service.Finding{named("site", service.Fail(err, "correct the file, or bring back its last good version"))}
	}
	findings, checks := []service.Finding{named("site", service.Pass("%d nodes in %s", len(site.Nodes), site.Dir))}, checksOf(site)
	if err := apply.CheckHead(site); err != nil {
		findings = append(findings, named("head", service.Fail(err,
			fmt.Sprintf("run this as root on the head, whose cluster interface must have %s/%d", site.Network.Head, site.Network.CIDR.Bits()))))
		if !probe {
			if errors.Is(err, service.ErrNotHead) && hasNodes(site) {
				findings = append(findings, named("nodes", service.Warn("not probed, so states are unknown: "+racks.Fold(site.Nodes), "give --probe to ask from this machine")))
			}
			return findings
		}
		checks = slices.DeleteFunc(checks, func(check service.Check) bool { return !check.Remote })
		if hasNodes(site) {
			checks = append(checks, service.Check{Name: "nodes", Run: reachable})
		}
	}
	return append(findings, runChecks(ctx, site, checks)...)
}

func named(check string, finding service.Finding) service.Finding {
	finding.Check = check
	return finding
}

func checksOf(site *racks.Site) []service.Check {
	checks := slices.Clone(headChecks)
	for _, definition := range services.All {
		for _, check := range slices.Concat(definition.Checks, nodeChecks[definition.Name]) {
			wanted := check.Wanted
			if wanted == nil {
				wanted = definition.IsWanted
			}
			if wanted(site) {
				checks = append(checks, check)
			}
		}
	}
	return checks
}

func runChecks(ctx context.Context, site *racks.Site, checks []service.Check) []service.Finding {
	ctx, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	findings := make([]service.Finding, len(checks))
	var all sync.WaitGroup
	for i, check := range checks {
		all.Go(func() { findings[i] = named(check.Name, check.Run(ctx, site)) })
	}
	all.Wait()
	return findings
}
