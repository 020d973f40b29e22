package main

import (
	"github.com/spf13/cobra"

	"muster/racks"
	sge "muster/sge-port"
)

func healthSchedulerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "scheduler",
		Short: "Check that the scheduler still schedules",
		Long:  "Fail if qmaster does not answer, has no scheduler, or has not finished a scheduling run for a minute. Nagios runs this.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			if err := site.CheckIsHead(); err != nil {
				return err
			}
			if err := sge.CellOf(site).CheckScheduling(command.Context(), site.Head.Name); err != nil {
				return err
			}
			return printLines([]string{"the scheduler is finishing its runs"})
		},
	}
}
