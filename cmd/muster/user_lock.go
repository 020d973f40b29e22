package main

import (
	"github.com/spf13/cobra"

	"muster/internal/ops/expire"
)

func userLockCommand() *cobra.Command {
	return lockCommand(true, &cobra.Command{
		Use:   "lock NAME...",
		Short: "Keep users from logging in anywhere and from submitting jobs",
		Long:  "Lock all of the users or none. Their files, passwords and keys stay, and their jobs and open sessions go on.",
	})
}

func userUnlockCommand() *cobra.Command {
	return lockCommand(false, &cobra.Command{
		Use:   "unlock NAME...",
		Short: "Let locked users in again",
		Long:  "Unlock all of the users or none. An account that has expired needs a new date first, from user set --expires.",
	})
}

func lockCommand(locked bool, command *cobra.Command) *cobra.Command {
	command.Args, command.ValidArgsFunction = cobra.MinimumNArgs(1), completeUsers
	command.RunE = func(command *cobra.Command, names []string) error {
		return pushStatus(editorFor(command).LockUsers(command.Context(), names, locked))
	}
	return addEditFlags(command)
}

func userExpireCommand() *cobra.Command {
	var scheduler bool
	command := &cobra.Command{
		Use:   "expire STATE",
		Short: "Lock the accounts whose day has come (cron runs this)",
		Long: `Lock expired accounts on the head and in the scheduler, by the dates of the last apply. Nodes lock their own.
It reads the state directory and not the site, so an edit that is half made is neither applied nor in the way.`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return expire.Accounts(command.Context(), args[0], scheduler, func(change string) { note("%s", change) })
		},
	}
	command.Flags().BoolVar(&scheduler, "scheduler", true, "also have Grid Engine refuse their jobs")
	return command
}
