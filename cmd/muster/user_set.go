package main

import (
	"reflect"

	"github.com/spf13/cobra"

	"muster/services/accounts"
)

func userSetCommand() *cobra.Command {
	var addKey string
	var removeKeys, leave []string
	var noKeys bool
	command := &cobra.Command{
		Use:   "set NAME... FLAG...",
		Short: "Change users' full names, shells, keys, projects or expiry dates",
		Long: `Change all of the users or none. An empty --full-name, --shell or --project clears it, and --admin=false takes that right away.
A key that leaves the site leaves the user's authorized_keys too. Keys that the user put there stay.`,
		Example: `  muster user set ada --shell bash --project astro --expires 2030-09-01
  muster user set ada --add-key laptop.pub --remove-key ada@old-laptop`,
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: completeUsers,
		RunE: func(command *cobra.Command, names []string) error {
			flags := command.Flags()
			if len(names) > 1 && (flags.Changed("full-name") || flags.Changed("key") || flags.Changed("add-key")) {
				return usagef("--full-name, --key and --add-key take one user only")
			}
			change, err := userChange(flags)
			if err == nil && flags.Changed("add-key") {
				change.AddKeys, err = accounts.ReadKeys(addKey)
			}
			if err != nil {
				return err
			}
			if change.RemoveKeys, change.Leave = removeKeys, leave; noKeys {
				change.Keys = new([]string)
			}
			if reflect.ValueOf(change).IsZero() {
				return usagef("say what to change, such as --shell bash")
			}
			return pushStatus(editorFor(command).SetUsers(command.Context(), names, change))
		},
	}
	flags := addUserFlags(command)
	flags.StringVar(&addKey, "add-key", "", "a `FILE` of ssh public keys, to have beside the user's others")
	flags.StringArrayVar(&removeKeys, "remove-key", nil, "revoke the `KEY` with this SHA256 fingerprint or this comment")
	flags.BoolVar(&noKeys, "no-keys", false, "revoke all of the user's keys in the site")
	flags.StringSliceVar(&leave, "leave", nil, "`PROJECTS` to leave")
	command.MarkFlagsMutuallyExclusive("key", "no-keys")
	return command
}
