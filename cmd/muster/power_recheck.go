package main

import (
	"github.com/spf13/cobra"

	"muster/internal/nodestate"
	"muster/racks"
)

func powerRecheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "recheck",
		Short: "Check that the nodes that muster switched off are still off",
		Long: `A node that answers is no longer off on purpose, so its next failure raises an alarm.
Nagios runs this; without Nagios, run it from cron.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			site, err := loadOnHead()
			if err != nil {
				return err
			}
			off, err := nodestate.RecheckOff(command.Context(), site)
			if err != nil {
				return err
			} else if len(off) == 0 {
				return printLines([]string{"no node is off on purpose"})
			}
			return printLines([]string{"off on purpose: " + racks.Fold(off)})
		},
	}
}
