package sge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"muster/racks"
)

// dropReferences takes hosts that leave the site out of what the admin made. A queue that lists one would
// block its removal, and an override would pass to the next machine of that name. Quotas do neither, and stay.
func (s *syncer) dropReferences(ctx context.Context, hosts []string) error {
	gone := shortNames(hosts)
	isGone := func(member string) bool { return gone[shortName(member)] }
	var faults []error
	for _, name := range racks.SortedKeys(s.groups) {
		kept, dropped := partition(s.groups[name], isGone)
		if len(dropped) > 0 {
			group := object{{"group_name", name}, {"hostlist", hostList(kept)}}
			faults = append(faults, s.change(ctx, "take "+strings.Join(dropped, ", ")+" out of "+name, upload{"-Mhgrp", name, group.String()}))
		}
	}
	for _, name := range s.queues {
		dump, err := s.Run(ctx, "qconf", "-sq", name)
		if err != nil {
			return errors.Join(append(faults, err)...)
		}
		if queue, dropped := withoutHosts(parseObject(dump), isGone); len(dropped) > 0 {
			faults = append(faults, s.change(ctx, "take "+strings.Join(dropped, ", ")+" out of "+name, upload{"-Mq", name, queue.String()}))
		}
	}
	return errors.Join(faults...)
}

// withoutHosts gives a queue with no mention of the hosts, and what it left out.
func withoutHosts(queue object, isGone func(host string) bool) (_ object, dropped []string) {
	if kept, hosts := partition(members(queue.get("hostlist")), isGone); len(hosts) > 0 {
		queue, dropped = queue.with("hostlist", hostList(kept)), hosts
	}
	for _, setting := range queue {
		common, overrides := splitOverrides(setting.value)
		kept, theirs := partition(overrides, func(entry string) bool {
			host, _, _ := strings.Cut(entry[1:], "=")
			return isGone(host)
		})
		if len(theirs) > 0 {
			queue = queue.with(setting.name, strings.Join(append([]string{common}, kept...), ","))
			dropped = append(dropped, setting.name+" "+strings.Join(theirs, ","))
		}
	}
	return queue, dropped
}

func partition(list []string, drop func(string) bool) (kept, dropped []string) {
	for _, item := range list {
		if drop(item) {
			dropped = append(dropped, item)
		} else {
			kept = append(kept, item)
		}
	}
	return kept, dropped
}

func hostList(hosts []string) string { return cmp.Or(strings.Join(hosts, " "), "NONE") }

// isInQuota looks for a group in the resource quotas, since qconf would delete it from under them.
func (s *syncer) isInQuota(ctx context.Context, group string) (bool, error) {
	words, err := s.list(ctx, "-srqsl")
	if err != nil || len(words) == 0 {
		return false, err
	}
	dump, err := s.Run(ctx, "qconf", "-srqs")
	return slices.Contains(strings.FieldsFunc(dump, func(r rune) bool { return strings.ContainsRune(" \t\n,{}!\\", r) }), group), err
}
