package main

import (
	"github.com/spf13/cobra"

	"muster/racks"
	"muster/services/accounts"
)

func userAddCommand() *cobra.Command {
	var user racks.User
	var admin bool
	var keyFile string
	var keys []string
	var users map[string]racks.User
	command := &cobra.Command{
		Use:   "add NAME...",
		Short: "Give users a home, and an account on the head and every node",
		Long: `Add all of the users or none. An account has no password: give it a key, or run passwd on the head.
A name that the head knows already, or whose home is still there, keeps its uid.`,
		Example: "  muster user add ada --full-name 'Ada Lovelace' --key ada.pub",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, names []string) (err error) {
			if len(names) > 1 && (user != racks.User{} || keyFile != "") {
				return usagef("--uid, --full-name and --key take one user only")
			}
			if command.Flags().Changed("uid") && user.UID == 0 {
				return usagef("--uid is from %d to %d", racks.MinUID, racks.MaxUID)
			}
			if keyFile != "" {
				if keys, err = accounts.ReadKeys(keyFile); err != nil {
					return err
				}
			}
			if users, err = addUsers(command, names, user, admin); err != nil {
				return err
			}
			for _, name := range names {
				note("added %s with uid %d", name, users[name].UID)
			}
			return applyAndPush(command, func() error {
				if len(keys) == 0 {
					return nil
				}
				return accounts.InstallKeys(command.Context(), names[0], users[names[0]].UID, keys)
			})
		},
	}
	addEditFlags(command)
	flags := command.Flags()
	flags.IntVar(&user.UID, "uid", 0, "the `NUMBER` of the user and the user's group (default the first free one from 5000)")
	flags.StringVar(&user.FullName, "full-name", "", "the person's name")
	flags.BoolVar(&admin, "admin", false, "let the user ssh to nodes")
	flags.StringVar(&keyFile, "key", "", "a `FILE` of ssh public keys, for the user's authorized_keys")
	command.MarkFlagsMutuallyExclusive("key", "no-apply")
	return command
}

func addUsers(command *cobra.Command, names []string, user racks.User, admin bool) (users map[string]racks.User, err error) {
	err = editSite(command, func(site *racks.Site) error {
		reserved, err := accounts.ReadReservedIDs(command.Context(), site)
		for _, name := range names {
			if err == nil {
				err = accounts.AddUser(site, reserved, name, user, admin)
			}
		}
		users = site.Users
		return err
	})
	return users, err
}
