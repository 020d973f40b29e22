package racks

import (
	"fmt"
	"time"
)

// Auto is the [auto] table: what muster does about faults without being told.
type Auto struct {
	BlackHoles   bool     `toml:"black_holes"`
	KeepFailed   Interval `toml:"keep_failed"` // how long a rerunnable job that failed at once waits for its node to be judged
	LostJobs     bool     `toml:"lost_jobs"`
	Repair       bool     `toml:"repair"`
	RepairAfter  Interval `toml:"repair_after"` // of silence
	RepairTries  int      `toml:"repair_tries"` // of one node in a week
	LimitPercent int      `toml:"limit_percent"`
}

var defaultAuto = Auto{BlackHoles: true, LostJobs: true, RepairAfter: Interval{10 * time.Minute}, RepairTries: 2, LimitPercent: 10}

// LongestKeepFailed is as far back as the search for black holes looks.
const LongestKeepFailed = time.Hour

// KeepsFailed says whether such jobs wait at all.
func (a Auto) KeepsFailed() bool { return a.BlackHoles && a.KeepFailed.Duration > 0 }

// Limit is how many of so many nodes may be out as black holes, or under repair, at once.
func (a Auto) Limit(nodes int) int { return max(1, nodes*a.LimitPercent/100) }

func (a Auto) check() error {
	switch {
	case a.RepairAfter.Duration < time.Second:
		return fmt.Errorf("auto.repair_after %s is less than a second", a.RepairAfter.Duration)
	case a.KeepFailed.Duration > LongestKeepFailed:
		return fmt.Errorf("auto.keep_failed %s is more than an hour", a.KeepFailed.Duration)
	case a.RepairTries < 1 || a.RepairTries > 100:
		return fmt.Errorf("auto.repair_tries %d is not from 1 to 100", a.RepairTries)
	case a.LimitPercent < 1 || a.LimitPercent > 50:
		return fmt.Errorf("auto.limit_percent %d is not from 1 to 50", a.LimitPercent)
	}
	return nil
}
