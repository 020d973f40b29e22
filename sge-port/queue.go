package sge

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"muster/racks"
)

// Queue is the one queue that muster keeps.
const Queue = "all.q"

var (
	override      = regexp.MustCompile(`\[[^\]]*\]`)
	coresOverride = regexp.MustCompile(`^\[` + coresPrefix + `[0-9]+=`)
)

// splitOverrides splits a queue's value into the default and the [HOST=VALUE] that follow it.
func splitOverrides(value string) (common string, overrides []string) {
	common, _, _ = strings.Cut(value, "[")
	return strings.TrimRight(common, ", "), override.FindAllString(value, -1)
}

func (s *syncer) updateQueue(ctx context.Context, wanted map[string][]string) (err error) {
	queue, option, what := s.queue, "-Mq", "update the queue "
	if queue == nil {
		if queue, err = s.template(ctx, "-sq"); err != nil {
			return err
		}
		queue, option, what = queue.with("qname", Queue).with("pe_list", "NONE"), "-Aq", "add the queue "
	}
	settings := s.unapplied(Queue, queuePolicy(s.site))
	for _, setting := range settings {
		_, overrides := splitOverrides(queue.get(setting.name))
		queue = queue.with(setting.name, strings.Join(append([]string{setting.value}, overrides...), ","))
	}
	queue = including(queue, "hostlist", allHosts)
	queue = including(queue, "pe_list", racks.SortedKeys(environments(s.site))...)
	queue = withSlots(queue, wanted)
	if s.managedObjects.QueueIsStale || !slices.Equal(queue, s.queue) {
		if err := s.change(ctx, what+Queue, upload{option, Queue, queue.String()}); err != nil {
			return err
		}
	}
	s.record(Queue, settings)
	s.managedObjects.QueueIsStale = false
	return nil
}

// including adds names to a list, and keeps what else is in it.
func including(queue object, list string, names ...string) object {
	common, overrides := splitOverrides(queue.get(list))
	present := members(common)
	missing := slices.DeleteFunc(names, func(name string) bool { return slices.Contains(present, name) })
	if len(missing) == 0 {
		return queue
	}
	return queue.with(list, strings.Join(append([]string{strings.Join(append(present, missing...), " ")}, overrides...), ","))
}

// withSlots gives each group of cores its slots, and keeps the admin's overrides.
func withSlots(queue object, wanted map[string][]string) object {
	common, live := splitOverrides(queue.get("slots"))
	overrides := slices.DeleteFunc(slices.Clone(live), coresOverride.MatchString)
	for group := range wanted {
		if entry := "[" + group + "=" + strings.TrimPrefix(group, coresPrefix) + "]"; coresOverride.MatchString(entry) {
			overrides = append(overrides, entry)
		}
	}
	slices.Sort(live)
	slices.Sort(overrides)
	if slices.Equal(overrides, live) {
		return queue
	}
	return queue.with("slots", strings.Join(append([]string{common}, overrides...), ","))
}
