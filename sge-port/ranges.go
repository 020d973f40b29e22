package sge

import (
	"context"
	"math/bits"
	"slices"
	"strconv"

	"muster/racks"
)

// For a request such as -pe mpi 7-, the scheduler lists every width up to the environment's slots, and may
// then try them one by one. So muster keeps that list short, and has the scheduler search it by halves.

const (
	rangeSearch = "PE_RANGE_ALG"
	// unboundedSlots is what the first release gave each environment.
	unboundedSlots = "9999999"
)

// environmentSlots allows for hosts that the admin adds by hand, and seldom changes as the site grows.
func environmentSlots(site *racks.Site) string {
	return strconv.Itoa(max(1024, 2<<bits.Len(uint(totalSlots(site)))))
}

// boundRanges keeps the admin's other params, and slots that the admin has set.
func (s *syncer) boundRanges(ctx context.Context, _ map[string][]string) error {
	err := s.addParam(ctx, "search ranges of slots by halves", "scheduler", "params", attribute{rangeSearch, "bin"})
	slots := environmentSlots(s.site)
	for _, name := range racks.SortedKeys(environments(s.site)) {
		if err != nil || (s.dryRun && !slices.Contains(s.environments, name)) {
			return err
		}
		lastSet := s.managedObjects.Values[name+" slot bound"]
		err = s.once(name, "slot bound", slots, func() error {
			dump, err := s.Run(ctx, "qconf", "-sp", name)
			environment := parseObject(dump)
			if live := environment.get("slots"); err != nil || (live != unboundedSlots && live != lastSet) {
				return err
			}
			return s.change(ctx, "give "+name+" at most "+slots+" slots", upload{"-Mp", name, environment.with("slots", slots).String()})
		})
	}
	return err
}
