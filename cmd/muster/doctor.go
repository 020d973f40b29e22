package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"muster/internal/ops/doctor"
	"muster/internal/service"
)

func init() { register(doctorCommand) }

func doctorCommand() *cobra.Command {
	var asJSON bool
	var probe probeFlag
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the head from DHCP to qmaster, and say how to fix it",
		Long: `Check each link of the head's chain, in the order in which a booting node needs it. It changes nothing.
Fix the first failure first: later ones often follow from it. The exit status is 1 if a check fails.
` + probeHelp,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			findings := doctor.Examine(command.Context(), siteDir(), bool(probe))
			if asJSON {
				err = printJSON(findings)
			} else {
				err = printLines(findingLines(findings))
			}
			if err == nil && slices.ContainsFunc(findings, func(f service.Finding) bool { return f.State == service.Failed }) {
				return exitStatus(exitFailed)
			}
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each check")
	probe.addTo(command)
	return command
}

func findingLines(findings []service.Finding) (lines []string) {
	for _, finding := range findings {
		lines = append(lines, fmt.Sprintf("%-8s %-9s %s", finding.State, finding.Check, strings.Join(strings.Fields(finding.Detail), " ")))
		if finding.Fix != "" {
			lines = append(lines, fmt.Sprintf("%18s fix: %s", "", finding.Fix))
		}
	}
	return lines
}
