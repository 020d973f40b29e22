package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"muster/internal/status"
)

func init() { register(statusCommand) }

func statusCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "status [SET...]",
		Short: "Show each node's reachability, scheduler state, jobs and load",
		Long: `Show the cluster on one screen, with like nodes folded together.
The exit status is 1 if qmaster or Ganglia does not answer.`,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			report := status.Collect(command.Context(), site, nodes)
			if asJSON {
				err = printJSON(report.Nodes)
			} else {
				rows, summary := report.Screen()
				err = cmp.Or(printTable(rows), printLines([]string{summary}))
			}
			return errors.Join(err, report.SchedulerErr, report.GangliaErr)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each node")
	return command
}
