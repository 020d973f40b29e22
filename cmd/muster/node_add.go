package main

import (
	"github.com/spf13/cobra"

	"muster/internal/ops/edit"
)

func nodeAddCommand() *cobra.Command {
	var cells edit.NewNodes
	command := &cobra.Command{
		Use:   "add MAC...",
		Short: "Add nodes by their MAC addresses",
		Long: `Add a node for each MAC, and print its name. Node 7 of rack 3 is r03n07, at x.y.3.7 on a /16.
With several MACs, --unit is the first one's and the others follow upwards.`,
		Example: "  muster node add 02:05:00:00:03:07 --rack 3 --cores 16 --group epyc",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, macs []string) error {
			if len(macs) > 1 && cells.Name+cells.IP != "" {
				return usagef("--name and --ip take one MAC only")
			}
			return editorFor(command).AddNodes(command.Context(), cells.Table(macs), 0, printLines)
		},
	}
	flags := command.Flags()
	flags.StringVar(&cells.Rack, "rack", "", "the rack's number `N` (default 1 for a node that muster names)")
	flags.StringVar(&cells.Unit, "unit", "", "the position `U` in the rack")
	flags.StringVar(&cells.Name, "name", "", "the host name (default the rack's first free one)")
	flags.StringVar(&cells.IP, "ip", "", "the address (default from the name, or the first free one)")
	flags.StringVar(&cells.Cores, "cores", "", "the number `N` of job slots (default 1)")
	flags.StringSliceVar(&cells.Groups, "group", nil, "a group to join; may be repeated")
	return command
}
