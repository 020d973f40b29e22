package sge

import (
	"fmt"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

// describe writes out what sync will put into the scheduler.
func describe(site *racks.Site) []byte {
	groups, parallel := hostGroups(site), environments(site)
	queue := object{{"qname", Queue}, {"hostlist", allHosts}, {"pe_list", strings.Join(racks.SortedKeys(parallel), " ")}, {"slots", "1"}}
	out := fmt.Appendf([]byte(service.Banner), "\n# bootstrap\nsecurity_mode %s\n", securityMode(site))
	out = fmt.Appendf(out, "\n# qconf -sconf\n%s\n# qconf -ssconf\n%s\n# qconf -sq\n%s%s",
		append(clusterPolicy(site), arrayPolicy(site)...), append(schedulerPolicy(site), attribute{"params", rangeSearch + "=bin"}), withSlots(queue, groups), queuePolicy(site))
	out = fmt.Appendf(out, "\n# qconf -sc\n%s\n# qconf -se global\ncomplex_values %s\n\n# qconf -srqs\n%s\n# qconf -sstree\n%s",
		complexPolicy(site), clusterTotals(site), memoryQuota, usersBranch("Root", "1"))
	for _, name := range racks.SortedKeys(parallel) {
		out = fmt.Appendf(out, "\n# qconf -sp\npe_name %s\n%s", name, parallel[name].with("slots", environmentSlots(site)))
	}
	for _, name := range racks.SortedKeys(groups) {
		out = fmt.Appendf(out, "\n# qconf -shgrp\ngroup_name %s\nhostlist %s\n", name, strings.Join(groups[name], " "))
	}
	return out
}
