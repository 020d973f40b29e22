package main

import (
	"github.com/spf13/cobra"

	"muster/internal/ops/survey"
	"muster/racks"
)

func init() { register(healthCommand) }

func healthCommand() *cobra.Command {
	return parent("health", "Show and keep the nodes' record of failures",
		healthHistoryCommand(), healthReportCommand(), healthSurveyCommand(), healthChecksCommand(), healthAcceptCommand(), healthSchedulerCommand())
}

func healthSurveyCommand() *cobra.Command {
	var probe probeFlag
	command := &cobra.Command{
		Use:   "survey",
		Short: "Record what the nodes' sensors say now",
		Long: `Record what the nodes' sensors say now, and sum it up in a line. Nagios runs this; without Nagios, run it from cron.
The exit status is 1 if qmaster does not answer, or if a node is set to boot another image than it runs.
` + probeHelp,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			if err := probe.check(site); err != nil {
				return err
			}
			found, err := survey.Run(command.Context(), site)
			if err != nil {
				return err
			}
			if err := printLines([]string{found.String()}); err != nil || len(found.Pending) == 0 {
				return err
			}
			return exitStatus(exitFailed)
		},
	}
	probe.addTo(command)
	return command
}

func healthAcceptCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "accept SET...",
		Short:             "Accept that nodes have less memory than they had",
		Args:              needsNodes,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			return survey.AcceptMemory(command.Context(), site, nodes)
		},
	}
}
