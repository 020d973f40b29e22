package sge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"muster/racks"
	"muster/racks/nodeset"
)

const (
	allHosts    = "@allhosts"
	coresPrefix = "@cores"
)

// hostGroups gives the groups that the site asks for. Slots are set on a group for each number of cores.
func hostGroups(site *racks.Site) map[string][]string {
	groups := map[string][]string{allHosts: nil}
	for _, node := range site.Nodes {
		if !node.RunsJobs() {
			continue
		}
		names := []string{allHosts, coresPrefix + strconv.Itoa(node.Slots())}
		if node.Rack != 0 {
			names = append(names, "@"+racks.RackName(node.Rack))
		}
		for _, group := range node.Groups {
			names = append(names, "@"+group)
		}
		for _, name := range names {
			groups[name] = append(groups[name], node.Name)
		}
	}
	return groups
}

// addQueueGroups adds a group for each queue that names its nodes.
func addQueueGroups(groups map[string][]string, site *racks.Site) error {
	nodes, err := site.QueueNodes()
	for queue, names := range nodes {
		groups["@"+racks.QueueGroup(queue)] = names
	}
	return err
}

func shortNames(hosts []string) map[string]bool {
	set := make(map[string]bool, len(hosts))
	for _, host := range hosts {
		set[shortName(host)] = true
	}
	return set
}

func (s *syncer) addHosts(ctx context.Context, wanted map[string][]string) error {
	present := shortNames(s.hosts)
	missing := slices.DeleteFunc(slices.Clone(wanted[allHosts]), func(name string) bool { return present[name] })
	if len(missing) == 0 {
		return nil
	}
	blank, err := s.template(ctx, "-ae")
	if err != nil {
		return err
	}
	uploads := make([]upload, len(missing))
	for i, name := range missing {
		delete(s.managedObjects.Values, "host:"+name)
		uploads[i] = upload{"-Ae", name, blank.with("hostname", name).String()}
	}
	return s.change(ctx, "add "+nodeset.Fold(missing), uploads...)
}

// movesWithinQueue finds a host that is in the queue already and joins another group.
func (s *syncer) movesWithinQueue(wanted map[string][]string) bool {
	queued := shortNames(s.groups[allHosts])
	for name, hosts := range wanted {
		present := shortNames(s.groups[name])
		if slices.ContainsFunc(hosts, func(host string) bool { return queued[host] && !present[host] }) {
			return true
		}
	}
	return false
}

// fillGroups puts muster's hosts into just the groups that the site has them in. Other members stay.
func (s *syncer) fillGroups(ctx context.Context, wanted map[string][]string) error {
	var uploads []upload
	var changed []string
	for _, name := range racks.SortedKeys(s.managedObjects.Groups) {
		live, exists := s.groups[name]
		_, isWanted := wanted[name]
		kept := slices.DeleteFunc(slices.Clone(live), func(member string) bool { return s.managedObjects.Hosts[shortName(member)] })
		present := shortNames(live)
		complete := !slices.ContainsFunc(wanted[name], func(host string) bool { return !present[host] })
		option := "-Mhgrp"
		if !exists && isWanted {
			option = "-Ahgrp"
		} else if complete && len(live) == len(kept)+len(wanted[name]) {
			continue
		}
		s.groups[name] = append(kept, wanted[name]...)
		group := object{{"group_name", name}, {"hostlist", hostList(s.groups[name])}}
		uploads, changed = append(uploads, upload{option, name, group.String()}), append(changed, name[1:])
	}
	if len(uploads) == 0 {
		return nil
	}
	// A host gets its slots as it joins a queue, so the queues' own groups go last.
	var first, last []upload
	for _, group := range uploads {
		if group.name == allHosts || strings.HasPrefix(group.name, "@"+racks.QueueGroup("")) {
			last = append(last, group)
		} else {
			first = append(first, group)
		}
	}
	uploads = append(first, last...)
	return s.change(ctx, "set the host groups "+nodeset.Fold(changed), uploads...)
}

func (s *syncer) removeGroups(ctx context.Context, wanted map[string][]string) error {
	var faults []error
	for _, name := range racks.SortedKeys(s.managedObjects.Groups) {
		if _, isWanted := wanted[name]; isWanted {
			continue
		}
		// One that the admin filled or uses is the admin's, until a node of the site joins it again.
		if live, exists := s.groups[name]; exists && len(live) == 0 {
			if err := s.removeGroup(ctx, name); err != nil {
				faults = append(faults, err)
				continue
			}
		}
		delete(s.managedObjects.Groups, name)
	}
	return errors.Join(faults...)
}

func (s *syncer) removeGroup(ctx context.Context, name string) error {
	used, err := s.isInQuota(ctx, name)
	if err == nil && !used && !s.dryRun {
		_, err = s.Run(ctx, "qconf", "-dhgrp", name)
		// Grid Engines differ: "still reference" or "is still referenced".
		used = err != nil && strings.Contains(err.Error(), "reference")
	}
	if used {
		s.report(name + " stays, empty, since something made by hand uses it")
		return nil
	}
	if err == nil {
		s.report("remove the host group " + name)
	}
	return err
}

func (s *syncer) removeHosts(ctx context.Context, wanted map[string][]string) error {
	inSite, present := shortNames(wanted[allHosts]), shortNames(s.hosts)
	var gone []string
	for _, name := range racks.SortedKeys(s.managedObjects.Hosts) {
		if !inSite[name] && present[name] {
			gone = append(gone, name)
		} else if !inSite[name] {
			delete(s.managedObjects.Hosts, name)
		}
	}
	if len(gone) == 0 {
		return nil
	}
	errReferences := s.dropReferences(ctx, gone)
	gone, err := s.withoutFinishing(ctx, gone)
	if err != nil || len(gone) == 0 {
		return errors.Join(errReferences, err)
	}
	refusal := s.command(ctx, "remove "+nodeset.Fold(gone), "-de", gone...)
	var stuck []string
	if refusal != nil {
		left, err := s.list(ctx, "-sel")
		if err != nil {
			return errors.Join(errReferences, refusal)
		}
		// Some Grid Engines stop at the first refusal, which must not keep the other hosts.
		present = shortNames(left)
		for _, name := range gone {
			if !present[name] {
				continue
			}
			if _, err := s.Run(ctx, "qconf", "-de", name); err != nil {
				stuck, refusal = append(stuck, name), err
			}
		}
	}
	for _, name := range gone {
		if !slices.Contains(stuck, name) {
			delete(s.managedObjects.Values, "host:"+name)
			delete(s.managedObjects.Hosts, name)
		}
	}
	if len(stuck) > 0 {
		return errors.Join(errReferences, fmt.Errorf("%s cannot be removed; if it has jobs, apply again when they end, or end them with `muster apply --force`: %w", nodeset.Fold(stuck), refusal))
	}
	return errReferences
}

// withoutFinishing leaves out the nodes that stay in the site under another role, for as long as they have jobs.
func (s *syncer) withoutFinishing(ctx context.Context, gone []string) ([]string, error) {
	inSite := shortNames(racks.Names(s.site.Nodes))
	if !slices.ContainsFunc(gone, func(name string) bool { return inSite[name] }) {
		return gone, nil
	}
	hosts, err := s.queuesByHost(ctx)
	gone, finishing := partition(gone, func(name string) bool { return inSite[name] && hosts[name].busy })
	if len(finishing) > 0 {
		s.report(nodeset.Fold(finishing) + " takes no more jobs, and stays in the scheduler until those that it has end: apply again then")
	}
	return gone, err
}
