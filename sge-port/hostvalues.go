package sge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"muster/racks"
	"muster/racks/nodeset"
)

const (
	// globalHost stands for the cluster as a whole.
	globalHost   = "global"
	resourceKind = "resource"
	// countedResource is a line of qconf -sc after the name and shortcut. JOB counts a request once, whatever the job's slots.
	countedResource = "INT <= YES JOB 0 0"
)

// hostValues gives the complex_values that the site asks for, by host. With sharedCores, a host's slots bound all its queues together.
func hostValues(site *racks.Site, sharedCores bool) map[string][]string {
	list := func(counts map[string]int) (values []string) {
		for _, name := range racks.SortedKeys(counts) {
			values = append(values, fmt.Sprintf("%s=%d", name, counts[name]))
		}
		return values
	}
	values := map[string][]string{globalHost: list(site.Resources)}
	for _, node := range site.Nodes {
		if !node.RunsJobs() {
			continue
		}
		values[node.Name] = list(node.Profile.Resources)
		if sharedCores {
			values[node.Name] = append(values[node.Name], fmt.Sprintf("slots=%d", node.Slots()))
		}
	}
	return values
}

func resourceOf(value string) string {
	name, _, _ := strings.Cut(value, "=")
	return name
}

// setHostValues sets just the values that the site has changed. A host's other values are the admin's.
func (s *syncer) setHostValues(ctx context.Context, _ map[string][]string) error {
	awaited, err := s.awaitedResources(ctx)
	if err != nil {
		return err
	}
	s.sharesCores = s.needsSharedCores()
	wanted := hostValues(s.site, s.sharesCores)
	recorded := s.managedObjects.Values
	type change struct{ set, drop string }
	hostsOf := map[change][]string{}
	for host, values := range wanted {
		old := members(recorded["host:"+host])
		var drop []string
		for _, value := range old {
			if name := resourceOf(value); awaited[name] {
				values = append(values, value)
			} else if !slices.ContainsFunc(values, func(other string) bool { return resourceOf(other) == name }) {
				drop = append(drop, name)
			}
		}
		wanted[host] = values
		set := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return slices.Contains(old, value) })
		if c := (change{strings.Join(set, ","), strings.Join(drop, ",")}); c != (change{}) {
			hostsOf[c] = append(hostsOf[c], host)
		}
	}
	var faults []error
	for _, c := range slices.SortedFunc(maps.Keys(hostsOf), func(a, b change) int { return strings.Compare(a.set+" "+a.drop, b.set+" "+b.drop) }) {
		hosts := hostsOf[c]
		err := errors.Join(s.editHosts(ctx, "set %s on %s", "-mattr", c.set, hosts), s.editHosts(ctx, "stop counting %s on %s", "-dattr", c.drop, hosts))
		if faults = append(faults, err); err != nil {
			continue
		}
		for _, host := range hosts {
			if recorded["host:"+host] = strings.Join(wanted[host], ","); len(wanted[host]) == 0 {
				delete(recorded, "host:"+host)
			}
		}
	}
	return errors.Join(faults...)
}

// releaseCores takes the hosts' slots away in the apply that removes the last queue but all.q.
func (s *syncer) releaseCores(ctx context.Context, wanted map[string][]string) error {
	if !s.sharesCores || s.needsSharedCores() {
		return nil
	}
	return s.setHostValues(ctx, wanted)
}

// needsSharedCores counts a queue that has left the site, since it may still have jobs.
func (s *syncer) needsSharedCores() bool {
	return len(queueNames(s.site)) > 1 || len(s.retiredQueues()) > 0
}

func (s *syncer) editHosts(ctx context.Context, what, option, values string, hosts []string) error {
	if values == "" {
		return nil
	}
	s.report(fmt.Sprintf(what, values, nodeset.Fold(hosts)))
	if s.dryRun {
		return nil
	}
	for batch := range slices.Chunk(hosts, batchSize) {
		if _, err := s.Run(ctx, append([]string{"qconf", option, "exechost", "complex_values", values}, batch...)...); err != nil {
			return err
		}
	}
	return nil
}

// defineResources keeps the admin's definition of a resource that is there already.
func (s *syncer) defineResources(ctx context.Context, _ map[string][]string) error {
	names := s.site.ResourceNames()
	if len(names) == 0 {
		return nil
	}
	dump, err := s.Run(ctx, "qconf", "-sc")
	if err != nil {
		return err
	}
	complexes := parseObject(dump)
	var missing []string
	for _, name := range names {
		// Its shortcut, type, relation, requestable and consumable.
		if fields := strings.Fields(complexes.get(name)); len(fields) == 0 {
			missing, complexes = append(missing, name), append(complexes, attribute{name, name + " " + countedResource})
		} else if len(fields) > 4 && fields[4] == "NO" {
			return fmt.Errorf("the scheduler has a resource %s that it does not count; make it consumable with `qconf -mc`, or rename it in %s", name, racks.SettingsFile)
		}
	}
	if err := s.own(resourceKind, missing...); err != nil || len(missing) == 0 {
		return err
	}
	return s.change(ctx, "define the resources "+abridge(missing), upload{"-Mc", "complexes", complexes.String()})
}

func (s *syncer) retiredResources() []string {
	declared := setOf(s.site.ResourceNames())
	return slices.DeleteFunc(s.managedObjects.made(resourceKind), func(name string) bool { return declared[name] })
}

// awaitedResources are those that have left the site, and that jobs still ask for.
func (s *syncer) awaitedResources(ctx context.Context) (map[string]bool, error) {
	awaited := map[string]bool{}
	for _, name := range s.retiredResources() {
		ids, err := s.jobsThat(ctx, func(job request) bool { return job.Asked.has(name) })
		if err != nil {
			return nil, err
		}
		awaited[name] = len(ids) > 0
	}
	return awaited, nil
}

func (s *syncer) removeResources(ctx context.Context, _ map[string][]string) error {
	for _, name := range s.retiredResources() {
		if used, err := s.awaitsJobs(ctx, "the resource "+name, func(job request) bool { return job.Asked.has(name) }); err != nil {
			return err
		} else if used {
			continue
		}
		dump, err := s.Run(ctx, "qconf", "-sc")
		if err != nil {
			return err
		}
		if complexes := parseObject(dump); complexes.get(name) != "" && !s.dryRun {
			err = s.send(ctx, []upload{{"-Mc", "complexes", slices.DeleteFunc(complexes, func(line attribute) bool { return line.name == name }).String()}})
		}
		if err := s.noteRemoval(resourceKind, name, err); err != nil {
			return err
		}
	}
	return nil
}
