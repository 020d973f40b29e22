package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/fanout"
	"muster/racks"
	"muster/services/health"
)

func init() { register(healthCommand) }

func healthCommand() *cobra.Command {
	return parent("health", "Show and keep the nodes' record of failures",
		healthHistoryCommand(), healthReportCommand(), healthSurveyCommand(), healthAcceptCommand(), healthSchedulerCommand())
}

func healthSurveyCommand() *cobra.Command {
	var probe probeFlag
	command := &cobra.Command{
		Use:   "survey",
		Short: "Record what the nodes' sensors say now",
		Long: `Record what the nodes' sensors say now, and sum it up in a line. Nagios runs this; without Nagios, run it from cron.
The exit status is 1 if qmaster does not answer, or if a node is set to boot another image than it runs.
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
			found, err := health.Survey(command.Context(), site)
			if err != nil {
				return err
			}
			line := fmt.Sprintf("%d of %d nodes are sound", len(site.Nodes)-len(found.Faulty)-len(found.Silent), len(site.Nodes))
			mention := func(what string, nodes []*racks.Node) {
				if len(nodes) > 0 {
					line += ". " + what + ": " + racks.Fold(nodes)
				}
			}
			mention("Yet to boot their new image", found.Pending)
			mention("Faulty", found.Faulty)
			mention("Silent", found.Silent)
			if err := printLines([]string{line}); err != nil || len(found.Pending) == 0 {
				return err
			}
			return exitStatus(exitFailed)
		},
	}
	probe.addTo(command)
	return command
}

func healthAcceptCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "accept SET...",
		Short:             "Accept that nodes have less memory than they had",
		Args:              needsNodes,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			running, err := health.AcceptMemory(command.Context(), site, nodes)
			if err != nil {
				return err
			}
			options := fanout.AsRoot(site)
			options.CommandTimeout = 2 * time.Minute
			outputs, err := fanout.Gather(command.Context(), fanout.Targets(running), "/usr/libexec/muster/fetch-settings", options)
			var results []fanout.Result
			for _, output := range outputs {
				results = append(results, output.Result)
			}
			if failures := fanout.Summary(results); len(failures) > 0 {
				return errors.New("accepted, but these nodes learn it only at their next boot:\n" + strings.Join(failures, "\n"))
			}
			return err
		},
	}
}
