package main

import (
	"github.com/spf13/cobra"

	"muster/internal/ops/edit"
	"muster/racks"
)

func userAddCommand() *cobra.Command {
	var add edit.NewUsers
	command := &cobra.Command{
		Use:   "add NAME...",
		Short: "Give users a home, and an account on the head and every node",
		Long: `Add all of the users or none. An account has no password: give it a key, or run passwd on the head.
A name that the head knows already, or whose home is still there, keeps its uid.`,
		Example: "  muster user add ada --full-name 'Ada Lovelace' --key ada.pub",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, names []string) error {
			if len(names) > 1 && (add.User != racks.User{} || add.KeyFile != "") {
				return usagef("--uid, --full-name and --key take one user only")
			}
			if command.Flags().Changed("uid") && add.User.UID == 0 {
				return usagef("--uid is from %d to %d", racks.MinUID, racks.MaxUID)
			}
			add.Names = names
			return pushStatus(editorFor(command).AddUsers(command.Context(), add))
		},
	}
	addEditFlags(command)
	flags := command.Flags()
	flags.IntVar(&add.User.UID, "uid", 0, "the `NUMBER` of the user and the user's group (default the first free one from 5000)")
	flags.StringVar(&add.User.FullName, "full-name", "", "the person's name")
	flags.BoolVar(&add.Admin, "admin", false, "let the user ssh to nodes")
	flags.StringVar(&add.KeyFile, "key", "", "a `FILE` of ssh public keys, for the user's authorized_keys")
	command.MarkFlagsMutuallyExclusive("key", "no-apply")
	return command
}
