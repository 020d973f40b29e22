package main

import (
	"strings"

	"github.com/spf13/cobra"

	"muster/racks"
	"muster/services/accounts"
)

func userRemoveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "remove NAME...",
		Short: "Take users' accounts away, and keep their files",
		Long: `Remove all of the users or none. Homes stay, and their uids are not handed out again.
It is refused if a user has jobs, or qmaster cannot be asked; --force ends the jobs.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, names []string) error {
			err := editSite(command, func(site *racks.Site) error {
				for _, name := range names {
					if err := accounts.RemoveUser(site, name); err != nil {
						return err
					}
				}
				return nil
			})
			if err != nil {
				return err
			}
			note("removed %s", strings.Join(names, ", "))
			return applyAndPush(command, nil)
		},
	}
	addEditFlags(command)
	return command
}
