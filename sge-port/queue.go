package sge

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"muster/racks"
	"muster/sge-port/units"
)

// Queue is the one that every site has.
const Queue = racks.DefaultQueue + ".q"

var queueKind = kind{noun: "queue", list: "-sql", show: "-sq", delete: "-dq", blank: object{{"qname", ""}}}

// queueNames lists the site's queues as the scheduler names them, all.q first.
func queueNames(site *racks.Site) []string {
	names := []string{Queue}
	for _, name := range racks.SortedKeys(site.Queues) {
		if name != racks.DefaultQueue {
			names = append(names, name+".q")
		}
	}
	return names
}

// declared is what the site says of a queue, as the values of its attributes. An empty one is left to the admin.
type declared struct{ hostlist, limit, projects string }

func declaredQueue(site *racks.Site, name string) declared {
	name = strings.TrimSuffix(name, ".q")
	table := site.Queues[name]
	queue := declared{hostlist: allHosts, projects: strings.Join(slices.Compact(slices.Sorted(slices.Values(table.Projects))), ",")}
	if table.Nodes != "" {
		queue.hostlist = "@" + racks.QueueGroup(name)
	}
	if table.MaxTime.Duration > 0 {
		queue.limit = units.Clock(table.MaxTime.Duration)
	}
	return queue
}

var (
	override      = regexp.MustCompile(`\[[^\]]*\]`)
	coresOverride = regexp.MustCompile(`^\[` + coresPrefix + `[0-9]+=`)
)

// splitOverrides splits a queue's value into the default and the [HOST=VALUE] that follow it.
func splitOverrides(value string) (common string, overrides []string) {
	common, _, _ = strings.Cut(value, "[")
	return strings.TrimRight(common, ", "), override.FindAllString(value, -1)
}

// updateQueues goes on after a queue that qmaster refuses.
func (s *syncer) updateQueues(ctx context.Context, wanted map[string][]string) error {
	var faults []error
	for _, name := range queueNames(s.site) {
		faults = append(faults, s.updateQueue(ctx, name, wanted))
	}
	err := errors.Join(faults...)
	s.managedObjects.QueueIsStale = s.managedObjects.QueueIsStale && err != nil
	return err
}

func (s *syncer) updateQueue(ctx context.Context, name string, wanted map[string][]string) (err error) {
	queue, option, what := s.live[name], "-Mq", "update the queue "
	if queue == nil {
		if queue, err = s.template(ctx, "-sq"); err != nil {
			return err
		}
		queue, option, what = queue.with("qname", name).with("pe_list", "NONE"), "-Aq", "add the queue "
		if queue, err = s.newQueueWithWindows(ctx, queue); err != nil {
			return err
		}
		s.recordAll(name, nil)
		if name != Queue {
			queue = queue.with("seq_no", "10") // on a node in both, a job that could use either goes to all.q
			if err := s.own(queueKind.noun, name); err != nil {
				return err
			}
		}
	}
	settings := s.unapplied(name, queuePolicy(s.site))
	for _, setting := range settings {
		queue = withDefault(queue, setting.name, setting.value)
	}
	now := declaredQueue(s.site, name)
	queue = s.withDeclared(queue, now)
	queue = including(queue, "pe_list", racks.SortedKeys(environments(s.site))...)
	queue = withSlots(queue, wanted)
	if s.managedObjects.QueueIsStale || !slices.Equal(queue, s.live[name]) {
		if err := s.change(ctx, what+name, upload{option, name, queue.String()}); err != nil {
			return err
		}
	}
	s.record(name, append(settings, object{{"hostlist", now.hostlist}, {"h_rt", now.limit}, {"projects", now.projects}}...))
	return nil
}

// withDeclared changes just what the site has changed, but always keeps the site's nodes in the queue.
func (s *syncer) withDeclared(queue object, now declared) object {
	name, values := queue.get("qname"), s.managedObjects.Values
	old := declared{values[name+" hostlist"], values[name+" h_rt"], values[name+" projects"]}
	if name == Queue {
		old.hostlist = cmp.Or(old.hostlist, allHosts) // earlier releases did not record it
	}
	queue = replacing(queue, "hostlist", old.hostlist, now.hostlist)
	if now.projects != old.projects {
		queue = replacing(queue, "projects", old.projects, now.projects)
	}
	// A limit that the admin has set since outlives the site's.
	if live, _ := splitOverrides(queue.get("h_rt")); now.limit != old.limit && (now.limit != "" || units.Duration(live) == units.Duration(old.limit)) {
		queue = withDefault(queue, "h_rt", cmp.Or(now.limit, "INFINITY"))
	}
	return queue
}

// withDefault sets a queue's value, and keeps its overrides.
func withDefault(queue object, name, value string) object {
	_, overrides := splitOverrides(queue.get(name))
	return queue.with(name, strings.Join(append([]string{value}, overrides...), ","))
}

// retiredQueues lists those that muster has made or set up, and that the site has dropped.
func (s *syncer) retiredQueues() []string {
	wanted := queueNames(s.site)
	return slices.DeleteFunc(slices.Clone(s.queues), func(name string) bool {
		return slices.Contains(wanted, name) || (s.managedObjects.Values[name+" hostlist"] == "" && !s.managedObjects.owns(queueKind.noun, name))
	})
}

// removeQueues takes the site's nodes and settings out of each retired queue. Jobs run on in one that has no nodes.
// If muster made the queue, it goes once they have ended.
func (s *syncer) removeQueues(ctx context.Context, _ map[string][]string) error {
	// A queue that the admin makes later under the name of a deleted one is not muster's.
	for _, name := range s.managedObjects.made(queueKind.noun) {
		if !slices.Contains(s.queues, name) && !slices.Contains(queueNames(s.site), name) {
			s.managedObjects.disown(queueKind.noun, name)
			s.recordAll(name, nil)
		}
	}
	var faults []error
	for _, name := range s.retiredQueues() {
		faults = append(faults, s.removeQueue(ctx, name))
	}
	return errors.Join(faults...)
}

func (s *syncer) removeQueue(ctx context.Context, name string) error {
	if queue := withSlots(s.withDeclared(s.live[name], declared{}), nil); !slices.Equal(queue, s.live[name]) {
		if err := s.change(ctx, "take the site's nodes out of "+name, upload{"-Mq", name, queue.String()}); err != nil {
			return err
		}
		s.jobs = nil // one may have started meanwhile
	}
	s.recordAll(name, nil)
	if !s.managedObjects.owns(queueKind.noun, name) {
		return nil
	}
	used, err := s.awaitsJobs(ctx, "the queue "+name, func(job request) bool { return strings.HasPrefix(job.Instance, name+"@") })
	if err != nil || used {
		return err
	}
	stranded, err := s.jobsThat(ctx, func(job request) bool {
		return job.Instance == "" && len(job.Queues) > 0 && !slices.ContainsFunc(job.Queues, func(entry string) bool { return !strings.HasPrefix(entry+"@", name+"@") })
	})
	if len(stranded) > 0 {
		s.report("jobs that name only " + name + " wait until `qalter -q` gives them another queue: " + abridge(stranded))
	}
	if err = errors.Join(err, s.remove(ctx, queueKind, name)); err == nil && !s.dryRun {
		s.queues, err = s.list(ctx, "-sql")
	}
	return err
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
