package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"muster/internal/ops/doctor"
	"muster/internal/service"
	"muster/racks"
)

func init() { register(doctorCommand) }

func doctorCommand() *cobra.Command {
	var asJSON bool
	var probe probeFlag
	command := &cobra.Command{
		Use:   "doctor [SET...]",
		Short: "Check the head from DHCP to qmaster, or how far a node has booted",
		Long: `Check each link of the head's chain, in the order in which a booting node needs it. It changes nothing.
Fix the first failure first: later ones often follow from it. The exit status is 1 if a check fails.
With nodes, name instead the stage that each last reached in its boot, and what to look at next:
nothing, power, dhcp, loader, kernel, ssh or execd. The exit status is 1 if one that is not off on purpose stopped short.
` + probeHelp,
		RunE: func(command *cobra.Command, sets []string) error {
			if len(sets) == 0 {
				findings := doctor.Examine(command.Context(), siteDir(), bool(probe))
				return printFindings(findings, findings, asJSON)
			}
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			nodes, err := site.Select(sets...)
			if err = cmp.Or(err, probe.check(site)); err != nil {
				return err
			}
			stages := doctor.ExamineNodes(command.Context(), site, nodes)
			var findings []service.Finding
			for _, stage := range stages {
				findings = append(findings, stage.Finding)
			}
			return printFindings(findings, stages, asJSON)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each check or node")
	probe.addTo(command)
	return command
}

// printFindings prints objects in place of the findings if asJSON is set.
func printFindings(findings []service.Finding, objects any, asJSON bool) (err error) {
	if asJSON {
		err = printJSON(objects)
	} else {
		err = printLines(findingLines(findings))
	}
	if err == nil && slices.ContainsFunc(findings, func(f service.Finding) bool { return f.State == service.Failed }) {
		return exitStatus(exitFailed)
	}
	return err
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
