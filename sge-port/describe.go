package sge

import (
	"fmt"
	"slices"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

// describe writes out what sync will put into the scheduler.
func describe(site *racks.Site) []byte {
	groups, parallel := hostGroups(site), environments(site)
	out := fmt.Appendf([]byte(service.Banner), "\n# bootstrap\nsecurity_mode %s\n", securityMode(site))
	out = fmt.Appendf(out, "\n# qconf -sconf\n%sexecd_params %s=true\n\n# qconf -ssconf\n%s",
		append(clusterPolicy(site), verifierPolicy(site)...), chargeSlots, append(schedulerPolicy(site), attribute{"params", rangeSearch + "=bin"}))
	for _, name := range queueNames(site) {
		declared := declaredQueue(site, name)
		queue := object{{"qname", name}, {"hostlist", declared.hostlist}, {"pe_list", strings.Join(racks.SortedKeys(parallel), " ")}, {"slots", "1"},
			{"h_rt", declared.limit}, {"projects", declared.projects}}
		queue = slices.DeleteFunc(withSlots(queue, groups), func(line attribute) bool { return line.value == "" })
		out = fmt.Appendf(out, "\n# qconf -sq\n%s%s", queue, queuePolicy(site))
	}
	complexes := allComplexes(site)
	for _, name := range site.ResourceNames() {
		complexes = append(complexes, attribute{name, name + " " + countedResource})
	}
	out = fmt.Appendf(out, "\n# qconf -sc\n%s\n# qconf -se global\ncomplex_values %s\n%s\n# qconf -srqs\n%s%s",
		complexes, clusterTotals(site), describeHosts(site), memoryQuota, describeProjects(site))
	for _, name := range racks.SortedKeys(parallel) {
		out = fmt.Appendf(out, "\n# qconf -sp\npe_name %s\n%s", name, parallel[name].with("slots", environmentSlots(site)))
	}
	for _, name := range racks.SortedKeys(groups) {
		out = fmt.Appendf(out, "\n# qconf -shgrp\ngroup_name %s\nhostlist %s\n", name, strings.Join(groups[name], " "))
	}
	for _, name := range racks.SortedKeys(site.Queues) {
		if set := site.Queues[name].Nodes; set != "" {
			out = fmt.Appendf(out, "\n# qconf -shgrp\ngroup_name @%s\n# hostlist: the nodes of %q that run jobs\n", racks.QueueGroup(name), set)
		}
	}
	return out
}

// describeHosts has an entry for each kind of node.
func describeHosts(site *racks.Site) (out []byte) {
	hosts := map[string][]string{}
	for host, values := range hostValues(site, len(queueNames(site)) > 1) {
		if list := strings.Join(values, ","); list != "" {
			hosts[list] = append(hosts[list], host)
		}
	}
	for _, values := range racks.SortedKeys(hosts) {
		slices.Sort(hosts[values])
		out = fmt.Appendf(out, "\n# qconf -se\nhostname %s\ncomplex_values %s\n", strings.Join(hosts[values], " "), values)
	}
	return out
}

func describeProjects(site *racks.Site) (out []byte) {
	quotas, shares, lists, defaults := caps(site), projectShares(site), accessLists(site), site.DefaultProjects()
	for _, name := range racks.SortedKeys(quotas) {
		rules := ""
		for _, rule := range racks.SortedKeys(quotas[name]) {
			rules += "limit name " + rule + " " + quotas[name][rule] + "\n"
		}
		if rules != "" {
			out = fmt.Appendf(out, "{\nname %s\n%s}\n", name, rules)
		}
	}
	tree := usersBranch("Root", "1")
	for _, name := range racks.SortedKeys(shares) {
		tree.setBranch(name, shares[name])
	}
	out = fmt.Appendf(out, "\n# qconf -sstree\n%s", tree)
	for _, name := range racks.SortedKeys(site.Projects) {
		out = fmt.Appendf(out, "\n# qconf -sprj\nname %s\nacl %s\n", name, memberList(name))
	}
	for _, name := range racks.SortedKeys(lists) {
		out = fmt.Appendf(out, "\n# qconf -su\nname %s\nentries %s\n", name, lists[name])
	}
	for _, name := range racks.SortedKeys(defaults) {
		out = fmt.Appendf(out, "\n# qconf -suser\nname %s\ndefault_project %s\n", name, defaults[name])
	}
	return out
}
