package sge

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/state/windows"
	"muster/racks"
)

// noticePrefix, with a window's ID, names a disabled quota whose description is the window's notice.
// Any user on any submit host can read it there, and needs neither the site nor a push.
const noticePrefix = "muster_window_"

// SyncWindows makes the scheduler match the saved windows, as apply does. The caller has the lock on STATE.
func SyncWindows(ctx context.Context, site *racks.Site, dryRun bool, report func(string)) (err error) {
	s := &syncer{Cell: CellOf(site), site: site, dryRun: dryRun, report: report, present: map[string]map[string]bool{}}
	if s.managedObjects, err = readMoves(site); err != nil {
		return err
	}
	return s.setWindows(ctx, nil)
}

// setWindows adds notices first and removes them last, so that without one there is nothing to clear away, even after a kill.
func (s *syncer) setWindows(ctx context.Context, _ map[string][]string) error {
	plan, err := windows.Read(s.site)
	if err != nil {
		return err
	}
	wanted := plan.Unfinished(time.Now())
	quotas, err := s.names(ctx, quotaKind)
	if err != nil {
		return unanswered(err)
	}
	notices := slices.DeleteFunc(racks.SortedKeys(quotas), func(name string) bool { return !strings.HasPrefix(name, noticePrefix) })
	if len(wanted)+len(notices) == 0 {
		return nil
	}
	stale, err := s.setNotices(ctx, wanted, notices)
	if err != nil {
		return err
	}
	names, err := s.list(ctx, queueKind.list)
	if err != nil {
		return err
	}
	live, err := s.dump(ctx, queueKind, slices.DeleteFunc(names, isTestQueue))
	if err != nil {
		return err
	}
	queues, unused, err := s.withWindows(ctx, wanted, live)
	if err != nil {
		return err
	}
	for _, name := range racks.SortedKeys(queues) {
		err = errors.Join(err, s.change(ctx, "set the maintenance windows of "+name, upload{"-Mq", name, queues[name].String()}))
	}
	if err != nil {
		return err
	}
	for _, name := range unused {
		err = errors.Join(err, s.remove(ctx, calendarKind, name))
	}
	for _, name := range stale {
		err = cmp.Or(err, s.remove(ctx, quotaKind, name))
	}
	return err
}

// isTestQueue picks out the queues in which muster tries a node, such as an upgrade's canary. That is what a window is for.
func isTestQueue(name string) bool {
	return strings.HasPrefix(name, "muster-") && !strings.HasSuffix(name, ".q")
}

// setNotices gives those of the present notices that are of no window.
func (s *syncer) setNotices(ctx context.Context, wanted []windows.Window, present []string) (stale []string, _ error) {
	live, err := s.dump(ctx, quotaKind, present)
	for _, w := range wanted {
		name, description, option := noticePrefix+strconv.Itoa(w.ID), `"`+w.Notice().Line()+`"`, "-Mrqs"
		if live[name] == nil {
			option = "-Arqs"
		}
		if err == nil && live[name].get("description") != description {
			quota := object{{"name", name}, {"description", description}, {"enabled", "FALSE"}, {"limit", "to slots=" + unboundedSlots}}
			err = s.change(ctx, "tell users of the maintenance window "+strconv.Itoa(w.ID), upload{option, name, "{\n" + quota.String() + "}\n"})
		}
		delete(live, name)
	}
	return racks.SortedKeys(live), err
}

// newQueueWithWindows gives a queue its windows before it exists, since a job would start in it at once.
func (s *syncer) newQueueWithWindows(ctx context.Context, queue object) (object, error) {
	plan, _ := windows.Read(s.site) // setWindows reports a damaged file
	wanted := plan.Unfinished(time.Now())
	if len(wanted) == 0 || s.dryRun {
		return queue, nil
	}
	changed, _, err := s.withWindows(ctx, wanted, map[string]object{"": queue})
	if changed[""] != nil {
		queue = changed[""]
	}
	return queue, err
}

// withWindows makes the calendars that the queues need. It gives the queues that must change, and muster's calendars that they then do not use.
func (s *syncer) withWindows(ctx context.Context, wanted []windows.Window, queues map[string]object) (changed map[string]object, unused []string, _ error) {
	cover, err := s.coverageOf(ctx, wanted, queues)
	if err != nil {
		return nil, nil, err
	}
	changed, needed := map[string]object{}, map[string]calendarName{}
	for name, queue := range queues {
		live := calendarsOf(queue)
		covered := cover.calendars(live)
		for _, calendar := range covered {
			if len(calendar.ids) > 0 {
				needed[calendar.String()] = calendar
			}
		}
		if value := calendarValue(covered); value != calendarValue(live) {
			changed[name] = queue.with("calendar", value)
		}
	}
	unused, err = s.setCalendars(ctx, wanted, needed)
	return changed, unused, err
}

// coverage says which windows a host has.
type coverage struct {
	everywhere []int
	byHost     map[string][]int
	groups     map[string]map[string]bool // the hosts of each group that has a calendar of the admin's
}

func (s *syncer) coverageOf(ctx context.Context, wanted []windows.Window, queues map[string]object) (coverage, error) {
	cover, byNode := coverage{byHost: map[string][]int{}, groups: map[string]map[string]bool{}}, map[string][]int{}
	for _, w := range wanted {
		if w.All {
			cover.everywhere = append(cover.everywhere, w.ID)
			continue
		}
		for _, node := range w.Nodes {
			byNode[node.Name] = append(byNode[node.Name], w.ID)
		}
	}
	if len(byNode) == 0 {
		return cover, nil
	}
	hosts, err := s.list(ctx, "-sel")
	for host := range shortNames(hosts) {
		// Until an apply, the scheduler knows a renamed machine by its old name.
		if ids := byNode[s.managedObjects.Machines.Of(host).Name]; ids != nil {
			cover.byHost[host] = ids
		}
	}
	for _, queue := range queues {
		for group := range calendarsOf(queue) {
			if err == nil && strings.HasPrefix(group, "@") && cover.groups[group] == nil {
				hosts, err = s.list(ctx, "-shgrp_resolved", group)
				cover.groups[group] = shortNames(hosts)
			}
		}
	}
	return cover, err
}

// calendars gives a queue's calendars with just these windows. A host's own override wins over any group's, so it makes none ambiguous.
func (c coverage) calendars(live map[string]calendarName) map[string]calendarName {
	covered := map[string]calendarName{}
	for target, name := range live {
		if name.prefix != addedPrefix || target == "" {
			covered[target] = calendarName{replacingPrefix, slices.Concat(c.everywhere, c.byHost[target]), name.own}
		}
	}
	for host, ids := range c.byHost {
		if _, has := covered[host]; has {
			continue
		}
		own := live[""].own
		for group, hosts := range c.groups {
			if name, has := live[group]; has && hosts[host] {
				own = name.own
			}
		}
		covered[host] = calendarName{addedPrefix, slices.Concat(c.everywhere, ids), own}
	}
	return covered
}

func calendarValue(names map[string]calendarName) string {
	parts := []string{names[""].String()}
	for _, target := range racks.SortedKeys(names) {
		if target != "" {
			parts = append(parts, "["+target+"="+names[target].String()+"]")
		}
	}
	return strings.Join(parts, ",")
}

// setCalendars makes or updates the needed calendars, and gives muster's others.
func (s *syncer) setCalendars(ctx context.Context, wanted []windows.Window, needed map[string]calendarName) (unused []string, _ error) {
	names, err := s.list(ctx, calendarKind.list)
	if err != nil {
		return nil, err
	}
	live, err := s.dump(ctx, calendarKind, names)
	if err != nil {
		return nil, err
	}
	zone := windows.HeadZone()
	spans, err := s.spansOf(ctx, wanted, zone)
	for _, name := range racks.SortedKeys(needed) {
		own, closed, option := live[needed[name].own], []span{}, calendarKind.modify
		if own == nil {
			own = calendarKind.blank
		}
		if live[name] == nil {
			option = calendarKind.add
		}
		for _, id := range needed[name].ids {
			closed = append(closed, spans[id])
		}
		if calendar := withSpans(own, closed, zone).with("calendar_name", name); err == nil && !slices.Equal(calendar, live[name]) {
			err = s.change(ctx, "set the calendar "+name, upload{option, "calendar", calendar.String()})
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return needed[name].ids != nil || !windowCalendar.MatchString(name) }), err
}

// spansOf gives the time in which each window closes its queues, by its ID.
func (c Cell) spansOf(ctx context.Context, wanted []windows.Window, zone *time.Location) (map[int]span, error) {
	var jobs snapshot
	var err error
	if slices.ContainsFunc(wanted, func(w windows.Window) bool { return time.Until(w.Start) > 0 }) {
		jobs, err = c.snapshot(ctx)
	}
	ends, lengths := map[int64]bool{}, map[int64]bool{}
	for _, q := range jobs.Instances {
		for _, job := range q.Jobs {
			ends[job.Started.Unix()+job.length(q.timeLimit())] = true
		}
	}
	for _, job := range jobs.Waiting {
		lengths[job.length(0)] = true
	}
	longestFirst := slices.Sorted(maps.Keys(lengths))
	slices.Reverse(longestFirst)
	spans := map[int]span{}
	for _, w := range wanted {
		spans[w.ID] = span{closingTime(w.Start.In(zone), time.Now(), ends, longestFirst), w.End}
	}
	return spans, err
}

// Overlap is a running job whose time limit lets it run into a window.
type Overlap struct {
	Job
	Nodes []string  // those of the window
	Ends  time.Time // at the latest; zero if it has no time limit
}

// Overlaps gives the running jobs that may overlap the window, and the number of waiting jobs that have no time limit.
func (c Cell) Overlaps(ctx context.Context, w windows.Window) (overlaps []Overlap, waitingUnlimited int, _ error) {
	now, err := c.snapshot(ctx)
	covered, places := setOf(racks.Names(w.Nodes)), map[string]int{}
	for _, q := range now.Instances {
		for _, job := range q.Jobs {
			length := job.length(q.timeLimit())
			overlap := Overlap{Job: job.Job}
			if length < unlimited {
				overlap.Ends = job.Started.Add(time.Duration(length-durationOffset) * time.Second).In(w.Start.Location())
			}
			if !w.All && !covered[q.node()] || length < unlimited && !overlap.Ends.After(w.Start) {
				continue
			}
			if _, seen := places[job.Spec()]; !seen {
				places[job.Spec()], overlaps = len(overlaps), append(overlaps, overlap)
			}
			found := &overlaps[places[job.Spec()]]
			found.Nodes = append(found.Nodes, q.node())
		}
	}
	slices.SortStableFunc(overlaps, func(a, b Overlap) int { return a.ID - b.ID })
	for _, job := range now.Waiting {
		if job.length(0) == unlimited {
			waitingUnlimited++
		}
	}
	return overlaps, waitingUnlimited, err
}

// Notices gives the windows that have not ended, the earliest first. It needs no rights.
func (c Cell) Notices(ctx context.Context) ([]windows.Notice, error) {
	quotas, err := c.quotas(ctx)
	return noticesIn(quotas), err
}

// quotas reads the notices, and the quotas of these names.
func (c Cell) quotas(ctx context.Context, names ...string) (map[string]object, error) {
	present, err := c.list(ctx, quotaKind.list)
	if err != nil {
		return nil, err
	}
	return c.dump(ctx, quotaKind, slices.DeleteFunc(present, func(name string) bool { return !strings.HasPrefix(name, noticePrefix) && !slices.Contains(names, name) }))
}

func noticesIn(quotas map[string]object) (notices []windows.Notice) {
	for name, quota := range quotas {
		if notice, ok := windows.ParseLine(strings.Trim(quota.get("description"), `"`)); ok && name == noticePrefix+strconv.Itoa(notice.ID) && time.Until(notice.End) > 0 {
			notices = append(notices, notice)
		}
	}
	slices.SortFunc(notices, func(a, b windows.Notice) int { return cmp.Or(a.Start.Compare(b.Start), a.ID-b.ID) })
	return notices
}
