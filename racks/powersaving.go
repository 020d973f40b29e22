package racks

import (
	"errors"
	"fmt"
	"time"
)

// PowerSaving is the [power.saving] table.
type PowerSaving struct {
	Nodes       string   `toml:"nodes"`        // the set that may be switched off; none if empty
	Idle        Interval `toml:"idle"`         // without a job, before a node goes off
	Spare       int      `toml:"spare"`        // idle nodes of the set that stay on
	WakeTimeout Interval `toml:"wake_timeout"` // for a whole boot
	Pack        bool     `toml:"pack"`         // the scheduler fills busy nodes first
}

var defaultPowerSaving = PowerSaving{Idle: Interval{30 * time.Minute}, Spare: 1, WakeTimeout: Interval{15 * time.Minute}, Pack: true}

// SavingNodes gives the nodes that power saving may switch off: those of its set that run jobs.
func (s *Site) SavingNodes() ([]*Node, error) {
	if s.Power.Saving.Nodes == "" {
		return nil, nil
	}
	nodes, err := s.Select(s.Power.Saving.Nodes)
	if err != nil {
		return nil, fmt.Errorf("%s: power.saving.nodes: %w", SettingsFile, err)
	}
	nodes, _ = SplitByJobs(nodes)
	return nodes, nil
}

func (s *Site) checkPowerSaving() error {
	if s.Power.Saving.Nodes != "" && !s.Services.Scheduler {
		return fmt.Errorf("%s: power.saving.nodes needs the scheduler (services.scheduler)", SettingsFile)
	}
	_, err := s.SavingNodes()
	return err
}

func (p PowerSaving) check() error {
	if p.Spare < 0 {
		return errors.New("power.saving.spare must be at least 0")
	} else if p.Idle.Duration < time.Second || p.WakeTimeout.Duration < time.Second {
		return errors.New("power.saving.idle and power.saving.wake_timeout must be at least 1s")
	}
	return nil
}
