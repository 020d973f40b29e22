package main

import (
	"github.com/spf13/cobra"

	"muster/internal/ops/push"
)

func init() { register(userCommand) }

func userCommand() *cobra.Command {
	return parent("user", "Add, change, lock, remove and list users",
		userAddCommand(), userImportCommand(), userSetCommand(), userLockCommand(), userUnlockCommand(),
		userExpireCommand(), userRemoveCommand(), userListCommand(), userPushCommand())
}

func userPushCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "push [SET...]",
		Short: "Have running nodes take the accounts and ssh rules that apply last rendered",
		Long: `Have the nodes, or all of them, fetch their settings again. Jobs are not disturbed.
The other user commands do this themselves; run it after editing cluster.toml and applying.`,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			outcome, err := push.Settings(command.Context(), site, nodes)
			if err != nil {
				return err
			}
			return pushStatus(outcome.Report(note))
		},
	}
}
