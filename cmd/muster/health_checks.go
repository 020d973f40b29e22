package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"muster/internal/ops/checks"
	"muster/racks"
	"muster/racks/nodeset"
)

func healthChecksCommand() *cobra.Command {
	var probe probeFlag
	var asJSON, summary bool
	command := &cobra.Command{
		Use:   "checks",
		Short: "Show where the site's own checks pass and fail",
		Long: `List the scripts in the site's directory checks, with the nodes that each fails on, and whether that keeps jobs away.
The exit status is 1 if a check fails on a node without putting it in alarm.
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
			list, err := checks.Read(command.Context(), site)
			switch {
			case err != nil:
			case asJSON:
				err = printJSON(list)
			case summary:
				err = printLines([]string{sumUpChecks(list)})
			default:
				for _, warning := range site.CheckWarnings() {
					note("warning: %s", warning)
				}
				err = printTable(checkRows(list))
			}
			if err == nil && slices.ContainsFunc(list, func(status *checks.Status) bool { return status.Failing(false) != nil }) {
				return exitStatus(exitFailed)
			}
			return err
		},
	}
	probe.addTo(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each version of a check")
	command.Flags().BoolVar(&summary, "summary", false, "print one line, for Nagios")
	command.MarkFlagsMutuallyExclusive("json", "summary")
	return command
}

func sumUpChecks(list []*checks.Status) string {
	passing, results, warnings := 0, 0, ""
	for _, status := range list {
		passing, results = passing+status.Passing, results+status.Passing+len(status.Failures)
		if nodes := status.Failing(false); nodes != nil {
			warnings += fmt.Sprintf(". Failing, but only as a warning: %s on %s", status.Name, nodeset.Fold(nodes))
		}
	}
	return fmt.Sprintf("%d of %d results are passes%s", passing, results, warnings)
}

// checkRows gives the message of a check's first failing node.
func checkRows(list []*checks.Status) [][]string {
	rows := [][]string{{"CHECK", "STATE", "PASSING", "ALARM", "WARNING", "MESSAGE"}}
	for _, status := range list {
		name, message := status.Name, ""
		if status.Outdated {
			name += " (outdated)"
		}
		if len(status.Failures) > 0 {
			message = status.Failures[0].Message
		}
		rows = append(rows, []string{name, status.State, strconv.Itoa(status.Passing), nodeset.Fold(status.Failing(true)), nodeset.Fold(status.Failing(false)), message})
	}
	return rows
}
