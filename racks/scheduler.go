package racks

import (
	"fmt"
	"regexp"
)

// Scheduler is the [scheduler] table.
type Scheduler struct {
	// ShortPercent of the slots, rounded down, are kept for jobs that ask for at most ShortMinutes.
	ShortPercent int `toml:"short_percent"`
	ShortMinutes int `toml:"short_minutes"`
	// DefaultMemory is the h_vmem of each slot of a job that asks for none. Empty is no limit.
	DefaultMemory string `toml:"default_memory"`
	// MaxUserSlots caps the slots that one user holds at once. Zero is no cap.
	MaxUserSlots int `toml:"max_user_slots"`
}

const maxShortMinutes = 7 * 24 * 60

var (
	defaultScheduler = Scheduler{ShortPercent: 5, ShortMinutes: 60}
	memorySize       = regexp.MustCompile(`^([1-9][0-9]{0,5}[MG])?$`)
)

func (s Scheduler) check() error {
	switch {
	case s.ShortPercent < 0 || s.ShortPercent > 90:
		return fmt.Errorf("scheduler.short_percent %d is not from 0 to 90", s.ShortPercent)
	case s.ShortMinutes < 1 || s.ShortMinutes > maxShortMinutes:
		return fmt.Errorf("scheduler.short_minutes %d is not from 1 to %d", s.ShortMinutes, maxShortMinutes)
	case s.MaxUserSlots < 0 || s.MaxUserSlots > maxCount:
		return fmt.Errorf("scheduler.max_user_slots %d is not from 0, for no cap, to %d", s.MaxUserSlots, maxCount)
	case !memorySize.MatchString(s.DefaultMemory):
		return fmt.Errorf("scheduler.default_memory %q is not a size such as 500M or 2G", s.DefaultMemory)
	}
	return nil
}
