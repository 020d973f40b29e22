package main

import (
	"github.com/spf13/cobra"

	"muster/internal/ops/edit"
)

func nodeSetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "set SET KEY=VALUE...",
		Short: "Change columns of nodes",
		Long: `Change columns of nodes.csv. An empty VALUE clears the cell, and a new KEY adds a column.
For groups and outlet, KEY+=VALUE adds to the cell and KEY-=VALUE takes from it.
A node that runs a job gets another name, address or MAC only with --force, which ends the job.`,
		Example: `  muster node set r03n07 mac=02:05:00:00:0a:11
  muster node set @rack3 cores=32 groups=epyc,ib
  muster node set @rack1 groups+=ib groups-=test`,
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, args []string) error {
			var cells []edit.Cell
			for _, pair := range args[1:] {
				cell, err := edit.ParseCell(pair)
				if err != nil {
					return usageError{err}
				}
				cells = append(cells, cell)
			}
			return editorFor(command).SetCells(command.Context(), args[0], cells)
		},
	}
}
