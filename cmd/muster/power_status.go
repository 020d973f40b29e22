package main

import (
	"github.com/spf13/cobra"

	"muster/internal/ops/boot"
	"muster/services/power"
)

type powerRow struct {
	Name  string      `json:"name"`
	Power power.State `json:"power"`
	Error string      `json:"error,omitempty"`
}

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
			readings := map[string]power.Reading{}
			if why := probe.check(site); why != nil {
				for _, node := range nodes {
					readings[node.Name] = power.Reading{State: power.Unknown, Err: why}
				}
			} else {
				readings = power.Switch{Site: site, Outlets: outlets}.Status(command.Context(), nodes)
			}
			rows := make([]powerRow, len(nodes))
			var lines []string
			var unknown []boot.Result
			for i, node := range nodes {
				reading := readings[node.Name]
				rows[i], lines = powerRow{Name: node.Name, Power: reading.State}, append(lines, node.Name+": "+string(reading.State))
				if reading.Err != nil {
					rows[i].Error, unknown = reading.Err.Error(), append(unknown, boot.Result{Node: node.Name, Err: reading.Err})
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
