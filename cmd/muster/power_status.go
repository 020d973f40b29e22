package main

import (
	"errors"

	"github.com/spf13/cobra"

	"muster/internal/nodestate"
	"muster/internal/ops/boot"
	"muster/services/power"
)

func powerStatusCommand() *cobra.Command {
	var asJSON, outlets bool
	var probe probeFlag
	command := &cobra.Command{
		Use:               "status [SET...]",
		Short:             "Show whether nodes are on",
		Long:              "Show whether nodes are on. The exit status is 1 if that is unknown for any.\n" + probeHelp,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			var rows []nodestate.Power
			if why := probe.check(site); why != nil {
				rows = nodestate.UnprobedPower(nodes, why)
			} else {
				rows = nodestate.ReadPower(command.Context(), power.Switch{Site: site, Outlets: outlets}, nodes)
			}
			var lines []string
			var unknown []boot.Result
			for _, row := range rows {
				lines = append(lines, row.Name+": "+string(row.Power))
				if row.Error != "" {
					unknown = append(unknown, boot.Result{Node: row.Name, Err: errors.New(row.Error)})
				}
			}
			if asJSON {
				return reportBoots(unknown, "", printJSON(rows))
			}
			return reportBoots(unknown, "", printLines(lines))
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each node")
	command.Flags().BoolVar(&outlets, "outlets", false, "ask the outlets even of nodes that have a BMC")
	probe.addTo(command)
	return command
}
