package main

import (
	"github.com/spf13/cobra"
)

func userRemoveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "remove NAME...",
		Short: "Remove users' accounts, and keep their files",
		Long: `Remove all of the users or none. Homes stay, and their uids are not handed out again.
It is refused if a user has jobs, or qmaster cannot be asked; --force ends the jobs.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, names []string) error {
			return pushStatus(editorFor(command).RemoveUsers(command.Context(), names))
		},
	}
	addEditFlags(command)
	return command
}
