package main

import (
	"os"

	"github.com/spf13/cobra"

	"muster/internal/ops/apply"
)

func init() { register(applyCommand) }

func applyCommand() *cobra.Command {
	var dryRun, force bool
	command := &cobra.Command{
		Use:   "apply",
		Short: "Make the head's services match the site",
		Long: `Render every service's files, check them with the daemon's own checker, swap them in,
and reload what changed. Daemons that are down are started. If a check fails, the old files stay.
A service that fails holds up no other. A change that would end a job, delete accounts that no command
removed, replace secrets in use or remove a large part of the site is refused whole, unless forced.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			options := apply.Options{DryRun: dryRun, Force: force, Changes: os.Stderr}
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
	command.Flags().BoolVar(&force, "force", false, forceUsage)
	return command
}
