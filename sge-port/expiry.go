package sge

import (
	"context"
	"errors"
	"slices"
	"strings"

	"muster/racks"
)

// LockUsers adds to the users who may not submit, and leaves the rest of the scheduler as the last apply did.
// It reads only the site's State and Platform, and asks qmaster nothing if they are barred already. The caller holds the lock on STATE.
func LockUsers(ctx context.Context, site *racks.Site, names []string, report func(string)) error {
	managed, err := readManagedObjects(site)
	if err != nil || len(names) == 0 {
		return err
	}
	s := &syncer{Cell: CellOf(site), site: site, managedObjects: managed, report: report, present: map[string]map[string]bool{}}
	lists, prefix := map[string]string{}, accessListKind.noun+":"
	for _, name := range namesAfter(managed.Values, prefix) {
		lists[name] = managed.Values[prefix+name]
	}
	locked := slices.Compact(slices.Sorted(slices.Values(slices.Concat(members(lists[lockedList]), names))))
	if entries := strings.Join(locked, ","); entries != lists[lockedList] {
		lists[lockedList] = entries
		err = s.setEntries(ctx, lists)
	}
	if err == nil {
		err = s.barLockedUsers(ctx, nil)
	}
	return errors.Join(err, managed.save())
}
