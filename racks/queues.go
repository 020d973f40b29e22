package racks

import "fmt"

// Offers is what jobs can ask the scheduler for.
type Offers struct {
	Queues    map[string]Queue `toml:"queues"`
	Resources map[string]int   `toml:"resources"` // of the whole cluster
}

// Queue is a [queues.NAME] table: Grid Engine's NAME.q.
type Queue struct {
	Nodes    string   `toml:"nodes"` // a node set; every node that runs jobs if empty
	MaxTime  Interval `toml:"max_time"`
	Projects List     `toml:"projects"` // open to all if empty
}

// checkOffers finds what is wrong in the settings alone.
func (s *Settings) checkOffers() error {
	for _, name := range SortedKeys(s.Queues) {
		if err := CheckLabel("a queue", name); err != nil {
			return err
		}
	}
	return nil
}

// checkQueueNodes finds a queue whose node set is wrong.
func (s *Site) checkQueueNodes() error {
	for _, name := range SortedKeys(s.Queues) {
		if set := s.Queues[name].Nodes; set != "" {
			if _, err := s.Select(set); err != nil {
				return fmt.Errorf("%s: [queues.%s]: %w", SettingsFile, name, err)
			}
		}
	}
	return nil
}
