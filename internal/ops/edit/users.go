package edit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"muster/racks"
	"muster/services/accounts"
)

// editUsers edits each name, all or none. saved and applied, which may be nil, are those of Change.
func (e Editor) editUsers(ctx context.Context, names []string, edit func(*accounts.Draft, string) error, saved func(*racks.Site), applied func(*racks.Site) error) error {
	var edited *racks.Site
	return e.Run(ctx, Change{
		Push: true,
		Edit: func(site *racks.Site) error {
			draft := accounts.NewDraft(site)
			for _, name := range names {
				if err := edit(draft, name); err != nil {
					return err
				}
			}
			edited = site
			return draft.Save()
		},
		Saved: func() error {
			saved(edited)
			return nil
		},
		Applied: func() error {
			if applied == nil {
				return nil
			}
			return applied(edited)
		},
	})
}

// AddUsers adds all of the users or none. A zero uid is chosen; any other suits one name only.
func (e Editor) AddUsers(ctx context.Context, names []string, uid int, change accounts.Change) error {
	add := func(draft *accounts.Draft, name string) error { return draft.Add(ctx, name, uid, change) }
	return e.editUsers(ctx, names, add, func(site *racks.Site) {
		for _, name := range names {
			e.Say("added %s with uid %d", name, site.Users[name].UID)
		}
		e.sayExpired(site, names)
	}, nil)
}

// RemoveUsers removes all of the users or none.
func (e Editor) RemoveUsers(ctx context.Context, names []string) error {
	return e.editUsers(ctx, names, (*accounts.Draft).Remove, func(*racks.Site) { e.Say("removed %s", strings.Join(names, ", ")) }, nil)
}

// SetUsers changes all of the users or none.
func (e Editor) SetUsers(ctx context.Context, names []string, change accounts.Change) error {
	changed := map[string][]string{}
	set := func(draft *accounts.Draft, name string) error {
		settings, err := draft.Set(name, change)
		changed[name] = append(changed[name], settings...)
		return err
	}
	return e.editUsers(ctx, names, set, func(site *racks.Site) {
		for _, name := range racks.SortedKeys(changed) {
			if len(changed[name]) == 0 {
				e.Say("%s has those settings already", name)
			} else {
				e.Say("changed %s of %s", strings.Join(changed[name], ", "), name)
			}
		}
		e.sayExpired(site, names)
	}, func(site *racks.Site) error {
		// apply installs keys only when the site's change, and the user may have deleted one since.
		var faults []error
		for name, settings := range changed {
			if (change.Keys != nil || change.AddKeys != nil) && !slices.Contains(settings, "keys") {
				faults = append(faults, accounts.ReplaceKeys(ctx, name, site.Users[name].UID, nil, site.Users[name].Keys))
			}
		}
		return errors.Join(faults...)
	})
}

func (e Editor) sayExpired(site *racks.Site, names []string) {
	for _, name := range site.LockedUsers(time.Now()) {
		if user := site.Users[name]; !user.Locked && slices.Contains(names, name) {
			e.Say("%s expired on %s, and can neither log in nor submit", name, user.Expires)
		}
	}
}

// LockUsers locks or unlocks all of the users or none.
func (e Editor) LockUsers(ctx context.Context, names []string, locked bool) error {
	lock := func(draft *accounts.Draft, name string) error {
		_, err := draft.Set(name, accounts.Change{Locked: &locked})
		if err == nil && !locked && draft.HasExpired(name, time.Now()) {
			return fmt.Errorf("%s expired on %s; first run `muster user set %[1]s --expires DATE`, or `--expires never`", name, draft.Users[name].Expires)
		}
		return err
	}
	return e.editUsers(ctx, names, lock, func(*racks.Site) {
		if locked {
			e.Say("locked %s; jobs and open sessions go on", strings.Join(names, ", "))
		} else {
			e.Say("unlocked %s", strings.Join(names, ", "))
		}
	}, nil)
}
