package racks

import (
	"fmt"
	"slices"
	"strings"
)

// Health is the [health] table.
type Health struct {
	FullPercent int      `toml:"full_percent"`
	Diskless    []string `toml:"diskless"` // groups, or "all", that are meant to run in RAM
	Ignore      []string `toml:"ignore"`   // of FaultKinds
}

// FaultKinds are the checks that a node runs on itself.
var FaultKinds = []string{"disk", "full", "mount", "image", "memory", "munge", "network"}

var defaultHealth = Health{FullPercent: 95}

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
		if !slices.Contains(FaultKinds, kind) {
			return fmt.Errorf("health.ignore: %q is none of %s", kind, strings.Join(FaultKinds, ", "))
		}
	}
	return nil
}
