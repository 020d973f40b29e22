package powersave

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"muster/internal/ops/powersave/plan"
	"muster/internal/state/machines"
	"muster/internal/state/poweroff"
	"muster/racks"
	sge "muster/sge-port"
)

// phase is where a node stands. Three are those of its mark.
type phase = poweroff.Saving

const (
	on       phase = "on"
	halting        = poweroff.Halting
	asleep         = poweroff.Asleep
	starting       = poweroff.Starting
	failed   phase = "failed" // it did not come up
)

// entry is what is remembered of a node. It is saved before the act that it announces.
type entry struct {
	MAC   string `json:"mac"`
	Phase phase  `json:"phase"`
	// Since is when the phase began: for a node that is on, when it was last used or needed; for one that failed, when it was started.
	Since   time.Time `json:"since"`
	Ordered bool      `json:"ordered,omitempty"` // it has been told to shut down, or has been switched on
	// Fault is why it could not be switched, which the admin has been told. It is left alone until RetryAt.
	Fault    string       `json:"fault,omitempty"`
	RetryAt  time.Time    `json:"retry_at,omitzero"`
	Cycles   int          `json:"cycles,omitempty"` // since it failed
	Reported sge.Reported `json:"reported,omitempty"`
}

// record is the step's file.
type record struct {
	Checked  time.Time         `json:"checked"`            // the last round
	LastWave time.Time         `json:"last_wave,omitzero"` // when nodes were last switched on
	LastBoot time.Time         `json:"last_boot,omitzero"` // when one last came up
	Nodes    map[string]*entry `json:"nodes,omitempty"`
	Stalls   plan.Stalls       `json:"stalls,omitempty"`
	Listed   []string          `json:"listed,omitempty"` // as asleep, in the scheduler
	Packing  bool              `json:"packing,omitempty"`
	Days     map[string]Day    `json:"days,omitempty"` // by date
}

// Check finds the missing parts.
func (r *record) Check() error {
	if r.Checked.IsZero() {
		return errors.New("the time of the last round is missing")
	}
	for name, e := range r.Nodes {
		if e.MAC == "" || e.Since.IsZero() || !slices.Contains([]phase{on, halting, asleep, starting, failed}, e.Phase) {
			return fmt.Errorf("the entry of %s is incomplete", name)
		}
	}
	return nil
}

// read gives the entries under their machines' present names, without those that have left the site. Any user may call it.
func read(site *racks.Site) (*record, error) {
	kept := &record{Nodes: map[string]*entry{}, Days: map[string]Day{}}
	if _, err := site.State.PowerSaving().Read(kept); err != nil || len(kept.Nodes) == 0 {
		return kept, err
	}
	tracker, err := machines.Read(site)
	if err != nil {
		return nil, err
	}
	kept.Nodes = machines.Rekey(tracker, kept.Nodes, func(e *entry) string { return e.MAC }, func(first, _ *entry) *entry { return first })
	for name, e := range kept.Nodes {
		if node := tracker.Named(name); node != nil && node.RunsJobs() {
			e.MAC = node.MAC.String()
		} else {
			delete(kept.Nodes, name)
		}
	}
	return kept, nil
}
