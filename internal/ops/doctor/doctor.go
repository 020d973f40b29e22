// Package doctor checks the head's chain, in the order in which a booting node needs it, and says how to fix it.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"muster/internal/ops/apply"
	"muster/racks"
)

// The values of a finding's State. A warning is something that the cluster runs without.
const (
	OK      = "ok"
	Warning = "warning"
	Failed  = "failed"
)

// patience bounds each check, so that a hung daemon is a finding.
const patience = 90 * time.Second

// Finding is the outcome of one check.
type Finding struct {
	Check  string `json:"check"`
	State  string `json:"state"`
	Detail string `json:"detail"`
	Fix    string `json:"mend,omitempty"`
}

func passed(format string, args ...any) Finding {
	return Finding{State: OK, Detail: fmt.Sprintf(format, args...)}
}

func failed(problem any, fix string) Finding {
	return Finding{State: Failed, Detail: fmt.Sprint(problem), Fix: fix}
}

func warned(problem any, fix string) Finding {
	return Finding{State: Warning, Detail: fmt.Sprint(problem), Fix: fix}
}

// Examine changes nothing. It stops at a fault in the site or the machine, on which all else rests.
// Off the head it connects to nothing, unless probe is set.
func Examine(ctx context.Context, dir string, probe bool) []Finding {
	site, err := racks.Load(dir)
	if err != nil {
		return []Finding{{"site", Failed, err.Error(), "correct the file, or bring back its last good version"}}
	}
	findings := []Finding{{"site", OK, fmt.Sprintf("%d nodes in %s", len(site.Nodes), site.Dir), ""}}
	if err := apply.CheckHead(site); err != nil {
		findings = append(findings, Finding{"head", Failed, err.Error(),
			fmt.Sprintf("run this as root on the head, whose cluster interface must have %s/%d", site.Network.Head, site.Network.CIDR.Bits())})
		switch {
		case probe:
			return append(findings, runChecks(ctx, site, remoteChecks(site))...)
		case errors.Is(err, racks.ErrNotHead) && len(site.Nodes) > 0:
			return append(findings, Finding{"nodes", Warning, "not probed, so states are unknown: " + racks.Fold(site.Nodes), "give --probe to ask from this machine"})
		}
		return findings
	}
	return append(findings, runChecks(ctx, site, headChecks(site))...)
}

type check struct {
	name   string
	wanted bool
	run    func(context.Context, *racks.Site) Finding
}

// remoteChecks need only a route to the cluster.
func remoteChecks(site *racks.Site) []check {
	on := site.Services
	return []check{
		{"tftp", on.Dnsmasq && len(site.ImagesInUse()) > 0, loaders},
		{"nfs", on.NFS, nfs},
		{"dns", on.Dnsmasq, dns},
		{"nodes", len(site.Nodes) > 0, reachable},
	}
}

func headChecks(site *racks.Site) []check {
	on := site.Services
	return []check{
		{"head", true, hostName},
		{"space", true, freeSpace},
		{"daemons", true, daemons},
		{"settings", true, applied},
		{"dhcp", on.Dnsmasq, dhcp},
		{"images", true, images},
		{"tftp", on.Dnsmasq && len(site.ImagesInUse()) > 0, loaders},
		{"nfs", on.NFS, nfs},
		{"dns", on.Dnsmasq, dns},
		{"ssh", len(site.Nodes) > 0, login},
		{"qmaster", on.Scheduler, qmaster},
		{"munge", on.Scheduler, identity},
		{"ganglia", on.Ganglia, collector},
		{"nagios", on.Nagios, monitor},
		{"backups", true, backups},
	}
}

func runChecks(ctx context.Context, site *racks.Site, checks []check) (findings []Finding) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	results := make([]Finding, len(checks))
	var all sync.WaitGroup
	for i, check := range checks {
		if check.wanted {
			all.Go(func() { results[i] = check.run(ctx, site) })
		}
	}
	all.Wait()
	for i, check := range checks {
		if results[i].Check = check.name; check.wanted {
			findings = append(findings, results[i])
		}
	}
	return findings
}
