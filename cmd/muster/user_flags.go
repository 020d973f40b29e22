package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"muster/racks"
	"muster/services/accounts"
)

// addUserFlags gives a command the flags that user add and user set share.
func addUserFlags(command *cobra.Command) *pflag.FlagSet {
	flags := addEditFlags(command).Flags()
	flags.String("full-name", "", "the person's name")
	flags.String("shell", "", "the login shell, by `NAME` or path; each machine finds its own")
	flags.String("key", "", "a `FILE` of ssh public keys, which become the user's keys in the site")
	flags.String("project", "", "the `PROJECT` of jobs that name none; the user joins it")
	flags.StringSlice("join", nil, "`PROJECTS` to join, with commas between them")
	flags.String("expires", "", "the first `DAY`, as YYYY-MM-DD, on which the account is locked; or never")
	flags.Bool("admin", false, "let the user ssh to every node")
	return flags
}

// givenFlag is nil unless the flag is on the command line.
func givenFlag[T any](flags *pflag.FlagSet, name string, get func(string) (T, error)) *T {
	if !flags.Changed(name) {
		return nil
	}
	value, _ := get(name)
	return &value
}

// userChange reads the flags of addUserFlags.
func userChange(flags *pflag.FlagSet) (accounts.Change, error) {
	text := func(name string) *string { return givenFlag(flags, name, flags.GetString) }
	change := accounts.Change{FullName: text("full-name"), Shell: text("shell"), Project: text("project"), Admin: givenFlag(flags, "admin", flags.GetBool)}
	if projects := givenFlag(flags, "join", flags.GetStringSlice); projects != nil {
		change.Join = *projects
	}
	if day := text("expires"); day != nil {
		date, err := accounts.ParseExpiry(*day)
		if err != nil {
			return change, usagef("%v", err)
		}
		change.Expires = &date
	}
	if file := text("key"); file != nil && *file != "" {
		keys, err := accounts.ReadKeys(*file)
		if err != nil {
			return change, err
		}
		change.Keys = &keys
	}
	return change, nil
}

func completeUsers(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	site, err := racks.Load(siteDir())
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return racks.SortedKeys(site.Users), cobra.ShellCompDirectiveNoFileComp
}
