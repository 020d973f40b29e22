package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"muster/racks"
)

func nodeAddCommand() *cobra.Command {
	var name, ip, rack, unit, cores string
	var groups []string
	command := &cobra.Command{
		Use:   "add MAC...",
		Short: "Add nodes by their MAC addresses",
		Long: `Add a node for each MAC, and print its name. Node 7 of rack 3 is r03n07, at x.y.3.7 on a /16.
With several MACs, --unit is the first one's and the others follow upwards.`,
		Example: "  muster node add 02:05:00:00:03:07 --rack 3 --cores 16 --group epyc",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, macs []string) error {
			if len(macs) > 1 && name+ip != "" {
				return usagef("--name and --ip take one MAC only")
			}
			table := &racks.Table{Columns: racks.BaseColumns}
			for _, mac := range macs {
				table.Rows = append(table.Rows, racks.Row{Cells: []string{name, mac, ip, rack, unit, cores, strings.Join(groups, " ")}})
				if number, err := strconv.Atoi(unit); err == nil {
					unit = strconv.Itoa(number + 1)
				}
			}
			return addNodes(command, table, 0)
		},
	}
	flags := command.Flags()
	flags.StringVar(&rack, "rack", "", "the rack's number `N` (default 1 for a node that muster names)")
	flags.StringVar(&unit, "unit", "", "the place `U` in the rack")
	flags.StringVar(&name, "name", "", "the host name (default the rack's first free one)")
	flags.StringVar(&ip, "ip", "", "the address (default from the name, or the first free one)")
	flags.StringVar(&cores, "cores", "", "the number `N` of job slots (default 1)")
	flags.StringSliceVar(&groups, "group", nil, "a group to join; may be repeated")
	return command
}
