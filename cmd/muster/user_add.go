package main

import (
	"github.com/spf13/cobra"

	"muster/racks"
)

func userAddCommand() *cobra.Command {
	var uid int
	command := &cobra.Command{
		Use:   "add NAME...",
		Short: "Give users a home, and an account on the head and every node",
		Long: `Add all of the users or none. An account has no password: give it a key, or run passwd on the head.
A name that the head knows already, or whose home is still there, keeps its uid.`,
		Example: "  muster user add ada --full-name 'Ada Lovelace' --key ada.pub",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, names []string) error {
			flags := command.Flags()
			if len(names) > 1 && (uid != 0 || flags.Lookup("full-name").Value.String() != "" || flags.Lookup("key").Value.String() != "") {
				return usagef("--uid, --full-name and --key take one user only")
			}
			if flags.Changed("uid") && uid == 0 {
				return usagef("--uid is from %d to %d", racks.MinUID, racks.MaxUID)
			}
			change, err := userChange(flags)
			if err != nil {
				return err
			}
			return pushStatus(editorFor(command).AddUsers(command.Context(), names, uid, change))
		},
	}
	addUserFlags(command).IntVar(&uid, "uid", 0, "the `NUMBER` of the user and the user's group (default the first free one from 5000)")
	return command
}
