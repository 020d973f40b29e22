package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/ops/burnin"
	"muster/internal/service"
	"muster/racks"
)

func init() { register(burnInCommand) }

func burnInCommand() *cobra.Command {
	var given racks.BurnInOptions
	var wait time.Duration
	var asJSON, last, cancel bool
	command := &cobra.Command{
		Use:   "burn-in SET...",
		Short: "Test nodes' memory, disk, processors and network, and name the slow ones",
		Long: `Drain the nodes, and once their jobs have ended run memtester, dd, HPL and NetPIPE on them, as jobs.
Show each node's figures, and name those that fail, or are slow beside nodes of like hardware.
The exit status is 0 only if every node passed.

A node that fails stays drained. One that was held as new is released only if it passes.
Ctrl-C cancels the tests. If the command is cut off they go on: run it again to watch them, or
with --last for the results. The table [burn_in] of cluster.toml has the options' defaults.`,
		Example: `  muster burn-in @rack4
  muster burn-in r04n07 --tests memory --duration 8h`,
		Args:              needsNodes,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			options := burnInOptions(command, site, given)
			if err := options.Check("--"); err != nil {
				return usageError{err}
			} else if wait < 0 {
				return usagef("--wait must not be negative")
			}
			nodes, others := racks.SplitByJobs(nodes)
			if len(others) > 0 && len(nodes) == 0 {
				return fmt.Errorf("%s: login and storage nodes run no jobs, so they can have no burn-in", racks.Fold(others))
			} else if len(nodes) == 0 {
				return fmt.Errorf("%s has no nodes", strings.Join(sets, " "))
			}
			if !last {
				if err := service.CheckIsHead(site); err != nil {
					return err
				} else if cancel {
					return cancelBurnIn(command.Context(), site, nodes)
				} else if err := runBurnIn(command.Context(), site, nodes, options, wait); err != nil {
					return err
				}
			}
			return printBurnIn(site, nodes, asJSON)
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&given.Tests, "tests", nil, "which of "+strings.Join(racks.BurnInTests, ",")+" to run (default all)")
	flags.DurationVar(&given.Duration.Duration, "duration", 0, "how long to repeat each test but the network's (default 10m)")
	flags.StringVar(&given.Size, "size", "", "the most data for a test, such as 64M (default: from the node's memory)")
	flags.IntVar(&given.Tolerance, "tolerance", 0, "how many percent under its peers a node may be (default 10 to 30, by test)")
	flags.DurationVar(&wait, "wait", burnin.DefaultWait, "how long to wait for a node to come up and finish its jobs")
	flags.BoolVar(&last, "last", false, "show the nodes' last results, and test nothing")
	flags.BoolVar(&cancel, "cancel", false, "stop the nodes' burn-in")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	command.MarkFlagsMutuallyExclusive("last", "cancel")
	return command
}

func burnInOptions(command *cobra.Command, site *racks.Site, given racks.BurnInOptions) racks.BurnInOptions {
	options, changed := site.BurnIn.BurnInOptions, command.Flags().Changed
	if changed("tests") {
		options.Tests = given.Tests
	}
	if changed("duration") {
		options.Duration = given.Duration
	}
	if changed("size") {
		options.Size = given.Size
	}
	if changed("tolerance") {
		options.Tolerance = given.Tolerance
	}
	return options
}

// runBurnIn lets other signals just end muster, since a lost terminal or the head's reboot is no reason to lose hours of tests.
func runBurnIn(ctx context.Context, site *racks.Site, nodes []*racks.Node, options racks.BurnInOptions, wait time.Duration) error {
	interrupted, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	started, err := burnin.Start(ctx, site, nodes, options, wait)
	if err != nil {
		return err
	} else if len(started) < len(nodes) {
		note("watching the burn-in that %d of the nodes are in already, with its own options", len(nodes)-len(started))
	}
	err = watchBurnIn(interrupted, site, nodes)
	if interrupted.Err() != nil {
		stop()
		if len(started) > 0 {
			if err := cancelBurnIn(ctx, site, started); err != nil {
				return err
			}
		}
		return exitStatus(exitFailed)
	} else if err != nil {
		return fmt.Errorf("%w\nThe burn-in goes on when it can. Run this command again to watch it, or with --cancel", err)
	}
	return nil
}

// watchBurnIn says what the nodes are doing as that changes, until none is in a burn-in.
func watchBurnIn(ctx context.Context, site *racks.Site, nodes []*racks.Node) error {
	told := map[string]string{}
	for began := time.Now(); ; {
		doing, err := burnin.Advance(ctx, site)
		if err != nil || !slices.ContainsFunc(nodes, func(node *racks.Node) bool { return doing[node.MAC.String()] != "" }) {
			return err
		}
		news := map[string][]*racks.Node{}
		for _, node := range nodes {
			if now := doing[node.MAC.String()]; now != "" && now != told[node.Name] {
				news[now], told[node.Name] = append(news[now], node), now
			}
		}
		for _, text := range racks.SortedKeys(news) {
			note("%s: %s", racks.Fold(news[text]), text)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Second+time.Since(began)/100, 15*time.Second)):
		}
		// The site may be edited during a burn-in of hours.
		if site, err = racks.Load(site.Dir); err != nil {
			return err
		}
	}
}

func cancelBurnIn(ctx context.Context, site *racks.Site, nodes []*racks.Node) error {
	cancelled, err := burnin.Cancel(ctx, site, nodes)
	if len(cancelled) > 0 {
		note("cancelled the burn-in of %s", racks.Fold(cancelled))
	} else if err == nil {
		note("%s: no burn-in is running", racks.Fold(nodes))
	}
	return err
}

func printBurnIn(site *racks.Site, nodes []*racks.Node, asJSON bool) error {
	results, err := burnin.Results(site, nodes)
	if err != nil {
		return err
	}
	if asJSON {
		err = printJSON(results)
	} else {
		err = printTable(burnInRows(results))
	}
	remarks := map[string][]*racks.Node{}
	for i, result := range results {
		for _, remark := range burnInRemarks(result) {
			remarks[remark] = append(remarks[remark], nodes[i])
		}
	}
	for _, remark := range racks.SortedKeys(remarks) {
		note("%s: %s", racks.Fold(remarks[remark]), remark)
	}
	if err == nil && slices.ContainsFunc(results, func(result burnin.Result) bool { return result.Verdict != burnin.Passed }) {
		return exitStatus(exitFailed)
	}
	return err
}

func burnInRemarks(result burnin.Result) (remarks []string) {
	var alone []string
	for _, outcome := range result.Outcomes {
		if outcome.Verdict == burnin.Skipped || (outcome.Verdict == burnin.Untested && result.Verdict != burnin.Untested) {
			remarks = append(remarks, "no "+outcome.Test+" test: "+outcome.Detail)
		} else if outcome.Verdict == burnin.Passed && outcome.Peers == 0 {
			alone = append(alone, outcome.Test)
		}
	}
	if len(alone) > 0 {
		remarks = append(remarks, "no node of like hardware to compare with in "+strings.Join(alone, ", "))
	}
	if result.Held && !result.Ended.IsZero() {
		remarks = append(remarks, "left drained, until a pass of all the tests or `muster resume`")
	}
	return remarks
}

func burnInRows(results []burnin.Result) [][]string {
	header := []string{"NODE"}
	for _, test := range racks.BurnInTests {
		header = append(header, strings.ToUpper(test)+" "+burnin.Units[test])
	}
	rows := [][]string{append(header, "RESULT")}
	for _, result := range results {
		cells := make([]string, len(racks.BurnInTests))
		for _, outcome := range result.Outcomes {
			if column := slices.Index(racks.BurnInTests, outcome.Test); column >= 0 && outcome.Figure > 0 {
				cells[column] = burnin.Number(outcome.Figure)
			} else if column >= 0 {
				cells[column] = outcome.Verdict
			}
		}
		rows = append(rows, slices.Concat([]string{result.Node}, cells, []string{strings.TrimSuffix(result.Verdict+": "+result.Cause, ": ")}))
	}
	return rows
}
