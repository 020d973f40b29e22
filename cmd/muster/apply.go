package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"muster/internal/apply"
)

func init() { register(applyCommand) }

func applyCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:   "apply",
		Short: "Make the head's services match the site",
		Long: `Render every service's files, check them with the daemon's own checker, swap them in,
and reload what changed. Daemons that are down are started. If a check fails, the old files stay.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			options := apply.Options{DryRun: dryRun, Changes: os.Stderr}
			if dryRun {
				options.Changes = os.Stdout
			}
			changed, err := apply.Apply(command.Context(), siteDir(), options)
			if err == nil && !changed {
				note("nothing to change")
			}
			return err
		},
	}
	command.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "show the difference and change nothing")
	return command
}

// thenApply makes a command that changes the site end by applying it, and gives it --no-apply.
func thenApply(command *cobra.Command) *cobra.Command {
	later := command.Flags().Bool("no-apply", false, "change the site only; leave muster apply for later")
	change := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := change(command, args); err != nil || *later {
			return err
		}
		if _, err := apply.Apply(command.Context(), siteDir(), apply.Options{Changes: os.Stderr}); err != nil {
			return fmt.Errorf("the site is saved, but not wholly applied; mend this and run `muster apply`:\n%w", err)
		}
		return nil
	}
	return command
}
