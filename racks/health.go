package racks

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Health is the [health] table.
type Health struct {
	FullPercent int      `toml:"full_percent"`
	Diskless    []string `toml:"diskless"` // groups, or "all", that are meant to run in RAM
	Ignore      []string `toml:"ignore"`   // of FaultKinds, or one check's kind
	// CorrectedPerDay is how many corrected machine-check errors a sound node may have.
	CorrectedPerDay int                      `toml:"corrected_per_day"`
	Checks          map[string]CheckSettings `toml:"checks"`
}

// CheckSettings is a table [health.checks.NAME]. A zero stands for the default.
type CheckSettings struct {
	Every      Interval `toml:"every"`
	Timeout    Interval `toml:"timeout"`
	MaxPercent *int     `toml:"max_percent"`
}

// FaultKinds are the checks that a node runs on itself.
var FaultKinds = []string{"disk", "full", "mount", "image", "memory", "munge", "network", "smart", "mca", "check"}

var defaultHealth = Health{FullPercent: 95, CorrectedPerDay: 50}

func (h Health) check() error {
	if h.FullPercent < 1 || h.FullPercent > 100 {
		return fmt.Errorf("health.full_percent %d is not from 1 to 100", h.FullPercent)
	}
	for _, group := range h.Diskless {
		if err := checkGroupName(group); err != nil && group != "all" {
			return fmt.Errorf("health.diskless: %w", err)
		}
	}
	for _, kind := range h.Ignore {
		if name, ofCheck := strings.CutPrefix(kind, checkKindPrefix); !slices.Contains(FaultKinds, kind) && (!ofCheck || !checkName.MatchString(name)) {
			return fmt.Errorf("health.ignore: %q is none of %s, %sNAME", kind, strings.Join(FaultKinds, ", "), checkKindPrefix)
		}
	}
	if h.CorrectedPerDay < 0 || h.CorrectedPerDay > 1e9 {
		return fmt.Errorf("health.corrected_per_day %d is not from 0 to 1000000000", h.CorrectedPerDay)
	}
	for _, name := range SortedKeys(h.Checks) {
		if !checkName.MatchString(name) {
			return fmt.Errorf("health.checks: %q cannot name a check: use its file's name in lower case, without the suffix", name)
		}
		if err := h.Checks[name].check(); err != nil {
			return fmt.Errorf("health.checks.%s.%w", name, err)
		}
	}
	return nil
}

func (c CheckSettings) check() error {
	switch {
	case c.Every.Duration != 0 && (c.Every.Duration < time.Second || c.Every.Duration > 7*24*time.Hour):
		return fmt.Errorf("every %s is not from 1s to 168h", c.Every)
	case c.Timeout.Duration != 0 && (c.Timeout.Duration < time.Second || c.Timeout.Duration > time.Hour):
		return fmt.Errorf("timeout %s is not from 1s to 1h", c.Timeout)
	case c.MaxPercent != nil && (*c.MaxPercent < 0 || *c.MaxPercent > 100):
		return fmt.Errorf("max_percent %d is not from 0 to 100", *c.MaxPercent)
	}
	return nil
}
