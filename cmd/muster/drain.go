package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"muster/internal/ops/drain"
	"muster/racks"
)

func init() { register(drainCommand, resumeCommand) }

func drainCommand() *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use:   "drain SET...",
		Short: "Keep new jobs off nodes",
		Long: `Keep new jobs off the nodes until they are resumed. Running jobs go on.
muster status shows the reason, and it joins each node's history.`,
		Example:           "  muster drain r03n07 --reason 'fan 2 rattles'",
		Args:              needsNodes,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			if err := drain.CheckReason(reason); err != nil {
				return usageError{err}
			}
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			nodes, others := racks.SplitByJobs(nodes)
			if len(others) > 0 && len(nodes) == 0 {
				return fmt.Errorf("%s: login and storage nodes run no jobs, so there is nothing to drain", racks.Fold(others))
			}
			drained, err := drain.ByAdmin(command.Context(), site, nodes, reason)
			if drained {
				note("drained %s", racks.Fold(nodes))
			}
			return err
		},
	}
	command.Flags().StringVarP(&reason, "reason", "r", "no reason given", "why, in one line")
	return command
}

func resumeCommand() *cobra.Command {
	var force bool
	command := &cobra.Command{
		Use:   "resume SET...",
		Short: "Let drained nodes take jobs again",
		Long: `Let drained nodes take jobs again. A node that an upgrade holds as well stays drained, and the
exit status is 1. A node with a fault takes no jobs until that is fixed.`,
		Args:              needsNodes,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			return reportResumed(drain.ResumeByAdmin(command.Context(), site, nodes, force))
		},
	}
	command.Flags().BoolVar(&force, "force", false, "also lift the holds of an upgrade or a shutdown")
	return command
}

func reportResumed(resumed drain.Resumed, err error) error {
	if len(resumed.Free) > 0 {
		note("resumed %s", racks.Fold(resumed.Free))
	}
	if err != nil || len(resumed.Held) == 0 {
		return err
	}
	var lines []string
	for _, reason := range racks.SortedKeys(resumed.Held) {
		lines = append(lines, racks.Fold(resumed.Held[reason])+" ("+reason+")")
	}
	note("still held: %s; --force lifts every hold", strings.Join(lines, ", "))
	return exitStatus(exitFailed)
}
