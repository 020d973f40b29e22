package edit

import (
	"context"
	"strings"

	"muster/racks"
	"muster/services/accounts"
)

// NewUsers are users to add. The UID and full name in User, and KeyFile, suit one name only.
type NewUsers struct {
	Names   []string
	User    racks.User
	Admin   bool
	KeyFile string // ssh public keys for authorized_keys
}

// AddUsers adds all of the users or none.
func (e Editor) AddUsers(ctx context.Context, add NewUsers) (err error) {
	var keys []string
	if add.KeyFile != "" {
		if keys, err = accounts.ReadKeys(add.KeyFile); err != nil {
			return err
		}
	}
	var users map[string]racks.User
	return e.Run(ctx, Change{
		Edit: func(site *racks.Site) error {
			reserved, err := accounts.ReadReservedIDs(ctx, site)
			for _, name := range add.Names {
				if err == nil {
					err = accounts.AddUser(site, reserved, name, add.User, add.Admin)
				}
			}
			users = site.Users
			return err
		},
		Saved: func() error {
			for _, name := range add.Names {
				e.Say("added %s with uid %d", name, users[name].UID)
			}
			return nil
		},
		Applied: func() error {
			if len(keys) == 0 {
				return nil
			}
			return accounts.InstallKeys(ctx, add.Names[0], users[add.Names[0]].UID, keys)
		},
	})
}

// RemoveUsers removes all of the users or none.
func (e Editor) RemoveUsers(ctx context.Context, names []string) error {
	return e.Run(ctx, Change{
		Edit: func(site *racks.Site) error {
			for _, name := range names {
				if err := accounts.RemoveUser(site, name); err != nil {
					return err
				}
			}
			return nil
		},
		Saved: func() error {
			e.Say("removed %s", strings.Join(names, ", "))
			return nil
		},
	})
}
