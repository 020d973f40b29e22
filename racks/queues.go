package racks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"muster/racks/nodeset"
)

// Offers is what jobs can ask the scheduler for.
type Offers struct {
	Queues    map[string]Queue `toml:"queues"`
	Resources map[string]int   `toml:"resources"` // of the whole cluster
}

// Queue is a [queues.NAME] table: Grid Engine's NAME.q.
type Queue struct {
	Nodes    string   `toml:"nodes"`    // a node set; every node that runs jobs if empty
	MaxTime  Interval `toml:"max_time"` // no limit if zero
	Projects List     `toml:"projects"` // open to all if empty
}

// DefaultQueue is the one that every site has, with or without a table.
const DefaultQueue = "all"

const (
	// One pattern names every queue that a job must avoid, and Grid Engine reads 2,048 bytes of it.
	maxQueues = 50
	// The scheduler assumes a year for a job that states no time.
	maxQueueTime = 365 * 24 * time.Hour
)

var queueName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,31}$`)

// QueueGroup names the scheduler's host group for a queue's nodes.
func QueueGroup(queue string) string { return "queue_" + queue }

// QueueNodes gives, for each queue that has a node set, the nodes in it that run jobs.
func (s *Site) QueueNodes() (map[string][]string, error) {
	if len(s.Queues) == 0 {
		return nil, nil
	}
	// Select would index the site again for each queue.
	runsJobs := make(map[string]bool, len(s.Nodes))
	for _, node := range s.Nodes {
		runsJobs[node.Name] = node.RunsJobs()
	}
	nodes := map[string][]string{}
	for _, queue := range SortedKeys(s.Queues) {
		set := s.Queues[queue].Nodes
		if set == "" {
			continue
		}
		names, err := nodeset.Expand(strings.ToLower(set), s.members)
		if slices.ContainsFunc(names, func(name string) bool { _, known := runsJobs[name]; return !known }) {
			_, err = s.Select(set)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: queues.%s.nodes: %w", SettingsFile, queue, err)
		}
		nodes[queue] = slices.DeleteFunc(names, func(name string) bool { return !runsJobs[name] })
	}
	return nodes, nil
}

// checkOffers finds what is wrong in the settings alone.
func (s *Settings) checkOffers() error {
	if len(s.Queues) > maxQueues {
		return fmt.Errorf("%d queues are more than the limit of %d", len(s.Queues), maxQueues)
	}
	for _, name := range SortedKeys(s.Queues) {
		if err := s.checkQueue(name, s.Queues[name]); err != nil {
			return err
		}
	}
	return s.checkResources()
}

func (s *Settings) checkQueue(name string, queue Queue) error {
	if short, found := strings.CutSuffix(name, ".q"); found {
		return fmt.Errorf("[queues.%q]: write [queues.%s]; muster adds the .q", name, short)
	}
	if !queueName.MatchString(name) {
		return fmt.Errorf("[queues.%q]: a queue's name is up to 32 lower-case letters, digits, hyphens and underscores, starting with a letter", name)
	}
	if limit := queue.MaxTime.Duration; limit > maxQueueTime || limit%time.Second != 0 {
		return fmt.Errorf("queues.%s.max_time is not whole seconds, up to 8760h; leave it out for no limit", name)
	}
	for _, project := range queue.Projects {
		if _, declared := s.Projects[project]; !declared {
			return fmt.Errorf("queues.%s.projects: there is no project %q; a [projects.NAME] table makes one", name, project)
		}
	}
	return nil
}

// checkQueueNodes finds a queue whose node set is wrong, and nodes that no queue has.
func (s *Site) checkQueueNodes() error {
	nodes, err := s.QueueNodes()
	if err != nil || len(nodes) == 0 {
		return err
	}
	for _, node := range s.Nodes {
		for _, group := range node.Groups {
			if queue, found := strings.CutPrefix(group, QueueGroup("")); found && s.Queues[queue].Nodes != "" {
				return fmt.Errorf("%s: [queues.%s] needs the name @%s, which a group of %s has", SettingsFile, queue, group, node.Name)
			}
		}
	}
	if s.Queues[DefaultQueue].Nodes == "" || len(nodes) < len(s.Queues) { // some queue has every node
		return nil
	}
	queued := map[string]bool{}
	for _, names := range nodes {
		for _, name := range names {
			queued[name] = true
		}
	}
	var left []string
	for _, node := range s.Nodes {
		if node.RunsJobs() && !queued[node.Name] {
			left = append(left, node.Name)
		}
	}
	if len(left) > 0 {
		return fmt.Errorf(`%s: queues.all.nodes leaves %s in no queue; a set such as "@all!@gpu" leaves out only another queue's nodes`, SettingsFile, nodeset.Fold(left))
	}
	return nil
}
