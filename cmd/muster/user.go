package main

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"muster/internal/ops/push"
	"muster/racks"
	"muster/services/accounts"
)

func init() { register(userCommand) }

func userCommand() *cobra.Command {
	return parent("user", "Add, remove and list users", userAddCommand(), userRemoveCommand(), userListCommand(), userPushCommand())
}

func userPushCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "push [SET...]",
		Short: "Have running nodes take the accounts and ssh rules that apply last rendered",
		Long: `Have the nodes, or all of them, fetch their settings again. Jobs are not disturbed.
user add and user remove do this themselves; run it after editing cluster.toml and applying.`,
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

func userListCommand() *cobra.Command {
	type listed struct {
		Name     string `json:"name"`
		UID      int    `json:"uid"`
		Admin    bool   `json:"admin"`
		Home     string `json:"home"`
		FullName string `json:"full_name"`
	}
	var long, asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List the site's users",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			if site.NIS.Domain != "" {
				note("the users of the NIS domain %s are not listed", site.NIS.Domain)
			}
			users, rows := []listed{}, [][]string{{"NAME", "UID", "ADMIN", "HOME", "FULL NAME"}}
			for _, name := range racks.SortedKeys(site.Users) {
				user := listed{name, site.Users[name].UID, slices.Contains(site.Access.Admins, name), accounts.Home(name), site.Users[name].FullName}
				users = append(users, user)
				rows = append(rows, []string{name, strconv.Itoa(user.UID), map[bool]string{true: "yes"}[user.Admin], user.Home, user.FullName})
			}
			switch {
			case asJSON:
				return printJSON(users)
			case long:
				return printTable(rows)
			}
			return printLines(racks.SortedKeys(site.Users))
		},
	}
	command.Flags().BoolVarP(&long, "long", "l", false, "print a table")
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each user")
	command.MarkFlagsMutuallyExclusive("long", "json")
	return command
}
