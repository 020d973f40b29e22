package main

import (
	"github.com/spf13/cobra"

	sge "muster/sge-port"
)

func healthSchedulerCommand() *cobra.Command {
	var restart bool
	command := &cobra.Command{
		Use:   "scheduler",
		Short: "Check that the scheduler still schedules",
		Long:  "Fail if qmaster does not answer, has no scheduler, or has not finished a scheduling run for a minute. Nagios runs this.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			site, err := loadOnHead()
			if err != nil {
				return err
			}
			if err := sge.WatchScheduler(command.Context(), site, restart); err != nil {
				return err
			}
			return printLines([]string{"the scheduler is finishing its runs"})
		},
	}
	command.Flags().BoolVar(&restart, "restart", false, "start a stopped scheduler again; the check still fails that once")
	return command
}
