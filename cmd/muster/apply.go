package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"muster/internal/ops/apply"
	"muster/racks"
)

func init() { register(applyCommand) }

func applyCommand() *cobra.Command {
	var dryRun, check, force, asJSON bool
	command := &cobra.Command{
		Use:   "apply",
		Short: "Make the head's services match the site",
		Long: `Render every service's files, check them with the daemon's own checker, swap them in,
and reload what changed. Daemons that are down are started. If a check fails, the old files stay.
A service that fails holds up no other. A change that would end a job, delete accounts that no command
removed, replace secrets in use or remove a large part of the site is refused whole, unless forced.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			options := apply.Options{DryRun: dryRun || check, Force: force}
			var changes []apply.Change
			options.Changed = func(change apply.Change) { changes = append(changes, change) }
			if dryRun && !asJSON {
				options.Changes = os.Stdout
			} else if !options.DryRun {
				options.Changes = os.Stderr
			}
			if options.DryRun { // apply itself warns only when it changes things
				if site, err := racks.Load(siteDir()); err == nil {
					warnOfOverlays(site)
				}
			}
			changed, err := apply.Apply(command.Context(), siteDir(), options)
			switch {
			case asJSON:
				err = errors.Join(err, printJSON(apply.NewOutcome(changes, err)))
			case check && !dryRun:
				for _, change := range apply.NewOutcome(changes, err).Changes {
					fmt.Println(change)
				}
			case err == nil && !changed && !check:
				note("nothing to change")
			}
			if err == nil && check && changed {
				return exitStatus(exitFailed)
			}
			return err
		},
	}
	command.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "show the difference and change nothing")
	command.Flags().BoolVar(&force, "force", false, forceUsage)
	command.Flags().BoolVar(&check, "check", false, "change nothing; list what apply would change, and exit 1 if there is any")
	command.Flags().BoolVar(&asJSON, "json", false, "print an object with the changes and the failures")
	return command
}
