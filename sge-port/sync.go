package sge

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"muster/racks"
)

// syncer makes the scheduler match the site.
type syncer struct {
	Cell
	site           *racks.Site
	managedObjects *managedObjects
	dryRun         bool
	report         func(string)

	sharesCores bool // setHostValues has bounded each host's slots

	// What the scheduler holds.
	hosts, submitHosts, queues, environments []string
	groups                                   map[string][]string
	live                                     map[string]object          // the site's queues, and the retired ones
	present                                  map[string]map[string]bool // see names
	jobs                                     []request                  // see surveyJobs
}

func sync(ctx context.Context, site *racks.Site, dryRun bool, report func(string)) error {
	s := &syncer{Cell: CellOf(site), site: site, dryRun: dryRun, report: report, present: map[string]map[string]bool{}}
	var err error
	if s.managedObjects, err = readMoves(site); err != nil {
		return err
	}
	if err := s.survey(ctx); err != nil && dryRun {
		report("qmaster does not answer, so its changes cannot be shown")
		return nil
	} else if err != nil {
		return err
	}
	if s.live[Queue] == nil { // a new cell has none of the values that muster set in an earlier one
		clear(s.managedObjects.Values)
	}
	wanted := hostGroups(site)
	if err := addQueueGroups(wanted, site); err != nil {
		return err
	}
	if err := s.beginMoves(ctx, s.newInstances(wanted)); err != nil {
		return err
	}
	for _, name := range wanted[allHosts] {
		s.managedObjects.Hosts[name] = true
	}
	for group := range wanted {
		s.managedObjects.Groups[group] = true
	}
	s.managedObjects.QueueIsStale = s.managedObjects.QueueIsStale || s.movesWithinQueue(wanted)
	if err := s.saveManagedObjects(); err != nil {
		return err
	}
	return errors.Join(s.runSteps(ctx, wanted), s.saveManagedObjects())
}

// step is a part of a sync. It is skipped if a step that it needs failed or was skipped.
type step struct {
	name  string
	needs string // names, with commas between
	run   stepFunc
}

type stepFunc func(ctx context.Context, wantedGroups map[string][]string) error

func (s *syncer) runSteps(ctx context.Context, wanted map[string][]string) error {
	var faults []error
	done := map[string]bool{"": true}
	for _, step := range []step{
		{"submit hosts", "", s.onceResolved(s.setSubmitHosts)},
		{"hosts", "", s.onceResolved(s.addHosts)},
		{"complexes", "", s.tuneComplexes},
		{"resources", "complexes", s.defineResources},
		{"host values", "resources", s.setHostValues},
		{"groups", "", s.fillGroupsRespooling},
		{"totals", "complexes", s.setTotals},
		{"memory quota", "complexes", s.addMemoryQuota},
		{"share tree", "", s.addShareTree},
		{"cluster", "", s.tuneCluster},
		{"scheduler", "", s.tuneScheduler},
		{"environments", "", s.tuneEnvironments},
		{"ranges", "environments", s.boundRanges},
		{"verifier", "", s.setVerifier},
		{"slot charges", "", s.chargeForSlots},
		{"access lists", "", s.setAccessLists},
		{"locks", "access lists", s.barLockedUsers},
		{"projects", "access lists", s.setProjects},
		{"caps", "projects", s.setCaps},
		{"shares", "projects", s.setShares},
		{"default projects", "projects", s.setDefaultProjects},
		{"waiting jobs", "", s.steerWaitingJobs},
		{"queues", "groups", s.updateQueues},
		{"moved drains", "groups", s.finishMoves},
		{"old queues", "queues", s.removeQueues},
		{"windows", "", s.setWindows},
		{"old groups", "old queues", s.removeGroups},
		{"old projects", "old queues, caps, shares, default projects", s.removeProjects},
		{"old slots", "old queues", s.releaseCores},
		{"old resources", "host values", s.removeResources},
		{"old hosts", "groups", s.removeHosts},
	} {
		if slices.ContainsFunc(strings.Split(step.needs, ", "), func(name string) bool { return !done[name] }) {
			continue
		}
		err := step.run(ctx, wanted)
		done[step.name], faults = err == nil, append(faults, err)
		if err != nil && !s.answers(ctx) { // each later step would only time out too
			break
		}
	}
	return errors.Join(faults...)
}

func (s *syncer) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_, err := s.Run(ctx, "qconf", "-sm")
	return err == nil
}

func (s *syncer) saveManagedObjects() error {
	if s.dryRun {
		return nil
	}
	return s.managedObjects.save()
}

func (s *syncer) survey(ctx context.Context) error {
	var group errgroup.Group
	group.Go(func() error { return s.surveyHosts(ctx) })
	group.Go(func() (err error) { s.environments, err = s.list(ctx, "-spl"); return err })
	group.Go(func() error { return s.surveyGroups(ctx) })
	group.Go(func() (err error) {
		if s.queues, err = s.list(ctx, "-sql"); err != nil {
			return err
		}
		declared := slices.DeleteFunc(queueNames(s.site), func(name string) bool { return !slices.Contains(s.queues, name) })
		s.live, err = s.dump(ctx, queueKind, append(declared, s.retiredQueues()...))
		return err
	})
	return group.Wait()
}

func (s *syncer) surveyHosts(ctx context.Context) error {
	var group errgroup.Group
	group.Go(func() (err error) { s.hosts, err = s.list(ctx, "-sel"); return err })
	group.Go(func() (err error) { s.submitHosts, err = s.list(ctx, "-ss"); return err })
	return group.Wait()
}

func (s *syncer) surveyGroups(ctx context.Context) error {
	s.groups = map[string][]string{}
	names, err := s.list(ctx, "-shgrpl")
	if err != nil || len(names) == 0 {
		return err
	}
	argv := []string{"qconf"}
	for _, name := range names {
		argv = append(argv, "-shgrp", name)
	}
	dump, err := s.Run(ctx, argv...)
	name := ""
	for _, line := range parseObject(dump) {
		switch line.name {
		case "group_name":
			name = line.value
		case "hostlist":
			s.groups[name] = members(line.value)
		}
	}
	return err
}

// change reports a change and, unless this is a dry run, makes it.
func (s *syncer) change(ctx context.Context, what string, uploads ...upload) error {
	s.report(what)
	if s.dryRun {
		return nil
	}
	return s.send(ctx, uploads)
}

// command is change for an option that takes names.
func (s *syncer) command(ctx context.Context, what, option string, names ...string) error {
	s.report(what)
	if s.dryRun {
		return nil
	}
	var faults []error
	for batch := range slices.Chunk(names, batchSize) {
		_, err := s.Run(ctx, "qconf", option, strings.Join(batch, ","))
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}
