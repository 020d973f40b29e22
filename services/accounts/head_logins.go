package accounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"muster/racks"
)

// login is what muster has set for an account on the head. It sets a value again only when the site asks
// for another, so what chsh and chfn do lasts until then.
type login struct {
	UID      int    `json:"uid"`
	FullName string `json:"full_name,omitempty"`
	Shell    string `json:"shell,omitempty"`
	// OwnShell is the one that the account had before, and gets back when the site names none.
	OwnShell string   `json:"own_shell,omitempty"`
	Keys     []string `json:"keys,omitempty"`
	// KeysMayBeLost says that the account has been away, so its home may be a new one.
	KeysMayBeLost bool `json:"keys_may_be_lost,omitempty"`
	// LockAt is the Unix time from which the account is locked, if there is one.
	LockAt *int64 `json:"lock_at,omitempty"`
	// BeforeLock is the platform's state of the account before muster locked it. It is nil unless muster did.
	BeforeLock *string `json:"before_lock,omitempty"`
}

// logins is keyed by name. An entry outlives its user, whose home keeps the keys.
type logins map[string]*login

// Check finds an entry that has lost its number.
func (l logins) Check() error {
	for name, entry := range l {
		if entry == nil || entry.UID == 0 {
			return fmt.Errorf("%q has no uid", name)
		}
	}
	return nil
}

// readLogins comes before accounts are made. It forgets what was set for one that the head has lost, as in a rebuild.
func (h headSync) readLogins() (logins, error) {
	recorded := logins{}
	found, errRecord := h.site.State.Logins().Read(&recorded)
	present, err := localAccounts()
	if err := errors.Join(errRecord, err); err != nil {
		return nil, err
	}
	if !found {
		if recorded, err = servedLogins(h.site); err != nil {
			return nil, err
		}
	}
	for name, entry := range recorded {
		if present[name].id != entry.UID {
			recorded[name] = &login{UID: entry.UID, Keys: entry.Keys, KeysMayBeLost: entry.Keys != nil}
		}
	}
	for name, user := range h.site.Users {
		if recorded[name] == nil || recorded[name].UID != user.UID {
			recorded[name] = &login{UID: user.UID}
		}
		if _, exists := present[name]; !exists {
			recorded[name].Shell = headShell(h.site, name) // addAccount sets it
		}
	}
	return recorded, h.saveLogins(recorded)
}

// updateLogins sets the full names, shells, keys and locks of the accounts that the head has.
func (h headSync) updateLogins(ctx context.Context, recorded logins) error {
	present, err := localAccounts()
	if err != nil {
		return err
	}
	for _, entry := range recorded {
		entry.LockAt = nil
	}
	names, lockTimes := racks.SortedKeys(h.site.Users), h.site.LockTimes()
	names = slices.DeleteFunc(names, func(name string) bool { return present[name].id != h.site.Users[name].UID })
	for _, name := range names {
		if at, has := lockTimes[name]; has {
			recorded[name].LockAt = &at
		}
	}
	faults := []error{h.updateLocks(ctx, recorded, names, time.Now())}
	for _, name := range names {
		entry := recorded[name]
		faults = append(faults, h.updateFullName(ctx, entry, present[name]), h.updateShell(ctx, entry, present[name]))
	}
	return errors.Join(append(faults, h.updateKeys(ctx, recorded, names), h.saveLogins(recorded))...)
}

func (h headSync) saveLogins(recorded logins) error {
	if h.dryRun || len(recorded) == 0 {
		return nil
	}
	return h.site.State.Logins().Write(recorded)
}

// servedLogins stands in for the record on a head whose last apply was by a release that kept none.
func servedLogins(site *racks.Site) (logins, error) {
	text, err := os.ReadFile(site.State.NodeConf("common", "muster", "passwd"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	served := logins{}
	for _, account := range parseReservedIDs(string(text), "", false) {
		served[account.name] = &login{UID: account.id}
		if account.fullName != account.name {
			served[account.name].FullName = account.fullName
		}
	}
	return served, nil
}

func (h headSync) updateFullName(ctx context.Context, entry *login, account reservedID) error {
	wanted := h.site.Users[account.name].FullName
	if wanted != entry.FullName && wanted != account.fullName {
		change := fmt.Sprintf("give %s the full name %q", account.name, wanted)
		if err := h.run(ctx, change, h.site.Platform.ChangeUser(account.name, "-c", wanted)); err != nil {
			return err
		}
	}
	entry.FullName = wanted
	return nil
}

func (h headSync) updateShell(ctx context.Context, entry *login, account reservedID) error {
	wanted := headShell(h.site, account.name)
	if wanted == entry.Shell && wanted != noLogin {
		return nil
	}
	if entry.Shell == "" {
		entry.OwnShell = account.shell
	}
	if shell := cmp.Or(wanted, entry.OwnShell, defaultShell); shell != account.shell {
		if err := h.run(ctx, "give "+account.name+" the shell "+shell, h.site.Platform.ChangeUser(account.name, "-s", shell)); err != nil {
			return err
		}
	}
	if entry.Shell = wanted; wanted == "" {
		entry.OwnShell = ""
	}
	return nil
}

// updateKeys works on several homes at once, so that a slow or broken one does not hold up the rest.
func (h headSync) updateKeys(ctx context.Context, recorded logins, names []string) error {
	var group errgroup.Group
	group.SetLimit(8)
	faults := make([]error, len(names))
	for i, name := range names {
		entry, wanted := recorded[name], h.site.Users[name].Keys
		if slices.Equal(wanted, entry.Keys) && !entry.KeysMayBeLost {
			continue
		}
		h.report(fmt.Sprintf("in %s's authorized_keys, set %d keys and revoke %d", name, len(wanted), len(without(entry.Keys, wanted))))
		if h.dryRun {
			continue
		}
		group.Go(func() error {
			if faults[i] = ReplaceKeys(ctx, name, entry.UID, entry.Keys, wanted); faults[i] == nil {
				entry.Keys, entry.KeysMayBeLost = wanted, false
			}
			return nil
		})
	}
	_ = group.Wait() // each fault is in its own place
	return errors.Join(faults...)
}
