package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"muster/internal/nodestate"
)

func init() { register(statusCommand) }

func statusCommand() *cobra.Command {
	var asJSON bool
	var probe probeFlag
	command := &cobra.Command{
		Use:   "status [SET...]",
		Short: "Show each node's reachability, scheduler state, jobs and load",
		Long: `Show the cluster on one screen, with like nodes folded together.
Under the table are the running nodes that are behind the last apply, and need muster push or a boot.
The exit status is 1 if qmaster or Ganglia does not answer, or is not asked.
` + probeHelp,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			report := probe.collect(command.Context(), site, nodes, nodestate.AskUsual|nodestate.AskSettings)
			if asJSON {
				err = printJSON(report.Nodes)
			} else {
				rows, summary := report.Screen()
				err = cmp.Or(printTable(rows), printLines(append(report.Behind(), summary)))
			}
			if report.NotProbed != nil {
				// A site with neither daemon has no source that could fail.
				if report.SchedulerErr != nil || report.GangliaErr != nil {
					return errors.Join(err, report.NotProbed)
				}
				note("%v", report.NotProbed)
			}
			return errors.Join(err, report.SchedulerErr, report.GangliaErr, report.OffErr, report.SettingsErr)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each node")
	probe.addTo(command)
	return command
}
