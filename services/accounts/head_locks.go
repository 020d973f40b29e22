package accounts

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"muster/racks"
)

// lockStates gives the fields of the head's private password file, by name. They hold hashes, so nothing may print them.
func lockStates(site *racks.Site) (map[string][]string, error) {
	text, err := os.ReadFile(site.Platform.LockFile)
	states := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		fields := strings.Split(line, ":")
		states[fields[0]] = fields
	}
	return states, err
}

// updateLocks locks and unlocks the named accounts. One that the admin had locked by hand stays so.
func (h headSync) updateLocks(ctx context.Context, recorded logins, names []string, now time.Time) error {
	isDue := func(entry *login) bool { return entry.LockAt != nil && *entry.LockAt <= now.Unix() }
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isDue(recorded[name]) && recorded[name].BeforeLock == nil })
	if len(names) == 0 {
		return nil
	}
	states, err := lockStates(h.site)
	if h.dryRun && err != nil { // it needs no privilege, nor this machine to be the head
		return nil
	} else if err != nil {
		return err
	}
	for _, name := range names {
		if state, locked := h.site.Platform.LockOf(states[name]); !locked && recorded[name].BeforeLock == nil {
			recorded[name].BeforeLock = &state
		}
	}
	// The record comes first, so that a kill leaves no lock that muster would take for the admin's.
	if err := h.saveLogins(recorded); err != nil {
		return err
	}
	var faults []error
	for _, name := range names {
		entry, err := recorded[name], error(nil)
		if _, locked := h.site.Platform.LockOf(states[name]); isDue(entry) && !locked {
			err = h.run(ctx, "lock the account "+name, h.site.Platform.Lock(name))
		} else if !isDue(entry) && locked {
			err = h.run(ctx, "unlock the account "+name, h.site.Platform.Unlock(name, *entry.BeforeLock))
		}
		if faults = append(faults, err); err == nil && !isDue(entry) {
			entry.BeforeLock = nil
		}
	}
	return errors.Join(faults...)
}
