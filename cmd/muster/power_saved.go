package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"muster/internal/ops/powersave"
	"muster/racks"
)

func powerSavedCommand() *cobra.Command {
	var options usageOptions
	command := &cobra.Command{
		Use:     "saved",
		Short:   "Add up the node-hours for which power saving had nodes off",
		Long:    "Report on each day of this month, or of the given month or range. Any user on the head may run it.",
		Example: "  muster power saved\n  muster power saved --from 2027-01-01 --to 2027-06-30 --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := options.setRange(); err != nil {
				return err
			}
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			report, err := powersave.Saved(site, options.query.From, options.query.To)
			if err != nil {
				return err
			} else if options.asJSON {
				return printJSON(report)
			}
			if note("saved %s", describeRange(options.query)); site.Power.Saving.Nodes == "" {
				note("power saving is off; power.saving.nodes turns it on")
			}
			rows := [][]string{{"DATE", "NODE-HOURS", "CORE-HOURS", "SWITCHED OFF", "SWITCHED ON"}}
			for _, row := range append(report.Days, powersave.Row{Date: "(total)", Day: report.Total}) {
				rows = append(rows, []string{
					row.Date, fmt.Sprintf("%.2f", row.NodeHours), fmt.Sprintf("%.2f", row.CoreHours), strconv.Itoa(row.SwitchedOff), strconv.Itoa(row.SwitchedOn),
				})
			}
			return printTable(rows)
		},
	}
	options.addRangeFlags(command)
	command.Flags().BoolVar(&options.asJSON, "json", false, "print one object")
	return command
}
