package racks

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// BurnIn is the [burn_in] table.
type BurnIn struct {
	HoldNewNodes bool `toml:"hold_new_nodes"`
	Automatic    bool `toml:"automatic"` // a held node is tested once it is up
	BurnInOptions
}

// BurnInOptions say what a burn-in runs. The flags of `muster burn-in` override them.
type BurnInOptions struct {
	Tests     []string `toml:"tests" json:"tests"`
	Duration  Interval `toml:"duration" json:"-"`                    // of each test
	Size      string   `toml:"size" json:"size,omitempty"`           // the most data that a test works on
	Tolerance int      `toml:"tolerance" json:"tolerance,omitempty"` // in percent; each test has its own if 0
}

// BurnInTests are in the order in which they run.
var BurnInTests = []string{"memory", "disk", "hpl", "network"}

func defaultBurnIn() BurnIn {
	return BurnIn{Automatic: true, BurnInOptions: BurnInOptions{Tests: slices.Clone(BurnInTests), Duration: Interval{10 * time.Minute}}}
}

// Check puts the prefix before the name of a wrong option.
func (o BurnInOptions) Check(prefix string) error {
	known := strings.Join(BurnInTests, ", ")
	for _, test := range o.Tests {
		if !slices.Contains(BurnInTests, test) {
			return fmt.Errorf("%stests: %q is none of %s", prefix, test, known)
		}
	}
	switch {
	case len(o.Tests) == 0:
		return fmt.Errorf("%stests names none of %s", prefix, known)
	case o.Duration.Duration < time.Second || o.Duration.Duration > 168*time.Hour:
		return fmt.Errorf("%sduration %s is not from 1s to 168h", prefix, o.Duration.Duration)
	case !memorySize.MatchString(o.Size):
		return fmt.Errorf("%ssize %q is not written like 64M or 4G", prefix, o.Size)
	case o.Tolerance < 0 || o.Tolerance > 99:
		return fmt.Errorf("%stolerance %d is not a percentage from 1 to 99", prefix, o.Tolerance)
	}
	return nil
}
