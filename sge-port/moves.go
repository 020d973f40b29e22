package sge

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"muster/internal/state/machines"
	"muster/racks"
	"muster/racks/nodeset"
)

// Grid Engine knows a node by name alone, and enables each new queue instance. So when a machine changes its
// name or leaves, muster records which of its queues were disabled, and a sync disables them under its next name.
// A queue instance cannot be disabled before it exists, so until then a quota keeps jobs off the name.

const (
	movingQuota = "muster_moving"
	everyQueue  = "*"
)

// carriedDrain is a drain that awaits its machine's next name.
type carriedDrain struct {
	machines.Machine
	Queues []string `json:"queues"`
}

// hostQueues is a host's queue instances.
type hostQueues struct {
	all, disabled []string
	busy          bool
}

func (c Cell) queuesByHost(ctx context.Context) (map[string]hostQueues, error) {
	var document struct {
		Queues []struct {
			Name  string `xml:"name"`
			Flags Flags  `xml:"state"`
			Jobs  []Job  `xml:"job_list"`
		} `xml:"queue_info>Queue-List"`
	}
	err := c.qstat(ctx, &document, "-f", "-u", "*")
	hosts := map[string]hostQueues{}
	for _, instance := range document.Queues {
		queue, name, _ := strings.Cut(instance.Name, "@")
		host := hosts[shortName(name)]
		host.all, host.busy = append(host.all, queue), host.busy || len(instance.Jobs) > 0
		if instance.Flags.Disabled() {
			host.disabled = append(host.disabled, queue)
		}
		hosts[shortName(name)] = host
	}
	return hosts, err
}

// Qmod gives qmod an option and any number of queue instances.
func (c Cell) Qmod(ctx context.Context, option string, instances []string) error {
	for batch := range slices.Chunk(instances, batchSize/2) {
		if _, err := c.Run(ctx, "qmod", option, strings.Join(batch, ",")); err != nil {
			return err
		}
	}
	return nil
}

// readMoves reads the record of managed objects, with its machines under their present names and MACs.
func readMoves(site *racks.Site) (*managedObjects, error) {
	l, err := readManagedObjects(site)
	if err != nil {
		return nil, err
	}
	tracker, err := machines.Read(site)
	if err != nil {
		return nil, err
	}
	if l.Machines == nil {
		l.Machines = tracker.Applied()
		maps.DeleteFunc(l.Machines, func(name string, _ machines.Machine) bool { return !l.Hosts[name] })
	}
	l.Machines.Refresh(tracker)
	for i := range l.Drains {
		l.Drains[i].Machine = tracker.Now(l.Drains[i].Machine)
	}
	return l, nil
}

// moved lists the hosts whose machine now has another name, or none.
func (m *managedObjects) moved() []string {
	return slices.DeleteFunc(racks.SortedKeys(m.Machines), func(host string) bool { return m.Machines[host].Name == host })
}

// arriving gives the queues to disable, by the name of each drained machine that is in the site.
func (m *managedObjects) arriving() map[string][]string {
	queues := map[string][]string{}
	for _, drain := range m.Drains {
		if drain.Name != "" {
			queues[drain.Name] = append(queues[drain.Name], drain.Queues...)
		}
	}
	return queues
}

// takenOver lists the hosts whose name goes to a machine that the scheduler has known by another.
func (m *managedObjects) takenOver() (hosts []string) {
	arriving := m.arriving()
	for _, host := range m.moved() {
		arriving[m.Machines[host].Name] = nil
	}
	return slices.DeleteFunc(racks.SortedKeys(arriving), func(name string) bool { return m.Machines[name].MAC == "" })
}

// noteMoves records the drains of the machines that move, and makes the site's names the scheduler's.
func (m *managedObjects) noteMoves(site *racks.Site, hosts map[string]hostQueues) {
	present := machines.TableOf(site.Nodes)
	for _, name := range m.moved() {
		host, machine := hosts[name], m.Machines[name]
		if len(host.disabled) == 0 || slices.Contains(m.Vacated, name) { // then the drain is an earlier machine's
			continue
		}
		drain := carriedDrain{machine, host.disabled}
		if len(host.disabled) == len(host.all) {
			drain.Queues = []string{everyQueue}
		}
		m.Drains = append(m.Drains, drain)
		if _, reused := present[name]; reused || machine.Name != "" {
			m.Vacated = append(m.Vacated, name)
		}
	}
	m.Machines = present
}

// instancesOf gives those of a host's queue instances that are, or are not, among the queues.
func instancesOf(host string, present, queues []string, among bool) (instances []string) {
	for _, queue := range present {
		if among == (slices.Contains(queues, everyQueue) || slices.Contains(queues, queue)) {
			instances = append(instances, queue+"@"+host)
		}
	}
	return instances
}

func (c Cell) disableArrivals(ctx context.Context, l *managedObjects, hosts map[string]hostQueues) error {
	var instances []string
	for name, queues := range l.arriving() {
		instances = append(instances, instancesOf(name, hosts[name].all, queues, true)...)
	}
	return c.Qmod(ctx, "-d", instances)
}

// PrepareMoves comes before DHCP and DNS get new names. It disables the queues of a name that the scheduler
// has already, if a drained machine is to take it. What it cannot do without qmaster is left to the sync.
func PrepareMoves(ctx context.Context, site *racks.Site) error {
	l, err := readMoves(site)
	if err != nil || !l.onDisk {
		return err
	}
	takenOver := l.takenOver()
	if err := l.save(); err != nil || len(takenOver) == 0 {
		return err
	}
	cell := CellOf(site)
	hosts, err := cell.queuesByHost(ctx)
	if err != nil {
		return nil // the sync reports it
	}
	l.noteMoves(site, hosts)
	if err := l.save(); err != nil {
		return err
	}
	return cell.disableArrivals(ctx, l, hosts)
}

// Unsettled lists those of the nodes whose name does not yet mean the same machine to the scheduler as to the site.
func Unsettled(site *racks.Site, nodes []*racks.Node) ([]string, error) {
	l, err := readMoves(site)
	if err != nil {
		return nil, err
	}
	arriving := l.arriving()
	return slices.DeleteFunc(racks.Names(nodes), func(name string) bool {
		machine, known := l.Machines[name]
		return (!known || machine.Name == name) && arriving[name] == nil && !slices.Contains(l.Vacated, name)
	}), nil
}

// newInstances gives, by host, the queues that a host of the scheduler's is about to join.
func (s *syncer) newInstances(wanted map[string][]string) map[string][]string {
	joins, known := map[string][]string{}, shortNames(s.groups[allHosts])
	for _, queue := range queueNames(s.site) {
		present := map[string]bool{}
		for _, member := range members(s.live[queue].get("hostlist")) {
			maps.Copy(present, shortNames(append(s.groups[member], member)))
		}
		for _, host := range wanted[declaredQueue(s.site, queue).hostlist] {
			if known[host] && !present[host] {
				joins[host] = append(joins[host], queue)
			}
		}
	}
	return joins
}

// extendDrains has each drained host stay so in the queues that it joins.
func (s *syncer) extendDrains(joins map[string][]string, hosts map[string]hostQueues) {
	l := s.managedObjects
	for _, name := range racks.SortedKeys(joins) {
		host := hosts[name]
		isOpen := func(queue string) bool { return s.live[queue] != nil && !slices.Contains(host.disabled, queue) }
		if len(host.disabled) > 0 && !slices.ContainsFunc(host.all, isOpen) && !slices.Contains(l.Vacated, name) {
			l.Drains = append(l.Drains, carriedDrain{l.Machines[name], joins[name]})
		}
	}
}

// beginMoves comes before a sync adds or removes a host, or puts one into more queues.
func (s *syncer) beginMoves(ctx context.Context, joins map[string][]string) (err error) {
	l := s.managedObjects
	var hosts map[string]hostQueues
	if len(l.moved())+len(l.arriving())+len(l.Vacated)+len(joins) > 0 {
		if hosts, err = s.queuesByHost(ctx); err != nil {
			return err
		}
	}
	l.noteMoves(s.site, hosts)
	s.extendDrains(joins, hosts)
	arriving := racks.SortedKeys(l.arriving())
	if len(arriving) > 0 {
		s.report("keep " + nodeset.Fold(arriving) + " drained")
	}
	if s.dryRun {
		return nil
	}
	if err := s.setMovingQuota(ctx, arriving); err != nil {
		return err
	}
	// Until it reboots, a machine answers to its old name, and would take the jobs of that name's next owner.
	for _, name := range l.Vacated {
		if host, listed := hosts[name]; listed && !host.busy {
			s.report("stop the execd that runs as " + name + "; a reboot gives that machine its new name")
			if _, err := s.Run(ctx, "qconf", "-ke", name); err != nil && !strings.Contains(err.Error(), "unknown execd") {
				return err
			}
		} else if host.busy {
			l.stillBusy = append(l.stillBusy, name)
		}
	}
	return s.disableArrivals(ctx, l, hosts)
}

// finishMoves comes once the queue has its hosts. It disables the new names, and enables those that drained machines left.
func (s *syncer) finishMoves(ctx context.Context, _ map[string][]string) error {
	l := s.managedObjects
	arriving := l.arriving()
	if s.dryRun || len(arriving)+len(l.Vacated) == 0 {
		return nil
	}
	hosts, err := s.queuesByHost(ctx)
	if err != nil {
		return err
	}
	if err := s.disableArrivals(ctx, l, hosts); err != nil {
		return err
	}
	var freed []string
	for _, name := range l.Vacated {
		if _, inSite := l.Machines[name]; inSite && !slices.Contains(l.stillBusy, name) {
			freed = append(freed, instancesOf(name, hosts[name].disabled, arriving[name], false)...)
		}
	}
	if err := s.Qmod(ctx, "-e", freed); err != nil {
		return err
	}
	l.Vacated = l.stillBusy
	runsNoJobs := shortNames(racks.Names(slices.DeleteFunc(slices.Clone(s.site.Nodes), (*racks.Node).RunsJobs)))
	l.Drains = slices.DeleteFunc(l.Drains, func(drain carriedDrain) bool {
		return (len(hosts[drain.Name].all) > 0 || runsNoJobs[drain.Name]) && !slices.Contains(l.Vacated, drain.Name)
	})
	if err := s.setMovingQuota(ctx, racks.SortedKeys(l.arriving())); err != nil || len(l.Vacated) == 0 {
		return err
	}
	return fmt.Errorf("%s stays drained while it has jobs from before its machine was renamed; apply again once they end", nodeset.Fold(l.Vacated))
}

// setMovingQuota closes just these hosts. It saves the record first, so that a kill orphans no quota.
func (s *syncer) setMovingQuota(ctx context.Context, hosts []string) error {
	l := s.managedObjects
	l.HasMovingQuota = l.HasMovingQuota || len(hosts) > 0
	if err := l.save(); err != nil || !l.HasMovingQuota {
		return err
	}
	quotas, err := s.list(ctx, "-srqsl")
	if err != nil {
		return err
	}
	exists := slices.Contains(quotas, movingQuota)
	if len(hosts) == 0 {
		if exists {
			_, err = s.Run(ctx, "qconf", "-drqs", movingQuota)
		}
		l.HasMovingQuota = err != nil
		return err
	}
	quota := "{\nname " + movingQuota + "\ndescription \"muster apply has yet to drain these nodes\"\nenabled TRUE\n"
	for line := range slices.Chunk(hosts, 50) {
		quota += "limit hosts " + strings.Join(line, ",") + " to slots=0\n"
	}
	option := "-Arqs"
	if exists {
		option = "-Mrqs"
	}
	return s.send(ctx, []upload{{option, movingQuota, quota + "}\n"}})
}
