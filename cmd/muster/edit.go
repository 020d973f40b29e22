package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"muster/internal/ops/apply"
	"muster/racks"
)

const forceUsage = "go ahead even if that ends jobs, deletes accounts, replaces secrets or removes many nodes"

func addEditFlags(command *cobra.Command) {
	command.Flags().Bool("no-apply", false, "change the site only; leave muster apply for later")
	if command.Flags().Lookup("force") == nil {
		command.Flags().Bool("force", false, forceUsage)
	}
}

func applies(command *cobra.Command) bool {
	later, _ := command.Flags().GetBool("no-apply")
	return !later
}

func forces(command *cobra.Command) bool {
	force, _ := command.Flags().GetBool("force")
	return force
}

// editSite changes the site's files, unless the change is destructive and not forced.
func editSite(command *cobra.Command, edit func(*racks.Site) error) error {
	return apply.Edit(command.Context(), siteDir(), forces(command), applies(command), edit)
}

// applyEdit applies the site that the command has saved, unless it has --no-apply.
func applyEdit(command *cobra.Command) error {
	if !applies(command) {
		return nil
	}
	if _, err := apply.Apply(command.Context(), siteDir(), apply.Options{Force: forces(command), Changes: os.Stderr}); err != nil {
		return fmt.Errorf("the site is saved, but not fully applied; fix this and run `muster apply`:\n%w", err)
	}
	return nil
}

// editThenApply makes a command that calls editSite end by applying the site, and gives it --no-apply and --force.
func editThenApply(command *cobra.Command) *cobra.Command {
	addEditFlags(command)
	edit := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := edit(command, args); err != nil {
			return err
		}
		return applyEdit(command)
	}
	return command
}

// thenApply is editThenApply for a command whose own change is never destructive, and does not go through editSite.
// It is refused beforehand if its apply would be.
func thenApply(command *cobra.Command) *cobra.Command {
	change := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		// The command reports a site that does not load.
		if site, err := racks.Load(siteDir()); err == nil && applies(command) && !forces(command) {
			if err := apply.Check(command.Context(), site); err != nil {
				return err
			}
		}
		return change(command, args)
	}
	return editThenApply(command)
}
