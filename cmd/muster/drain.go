package main

import (
	"strings"

	"github.com/spf13/cobra"

	"muster/internal/ops/drain"
	"muster/racks"
	"muster/racks/nodeset"
	"muster/services/health"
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
			if err == nil {
				err = drain.Drain(command.Context(), site, nodes, drain.Admin, reason)
			}
			if err != nil {
				return err
			}
			note("drained %s", racks.Fold(nodes))
			return health.Note(site, nodes, health.Drained, reason)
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
			before, err := drain.Reasons(site)
			if err == nil && force {
				err = drain.Release(command.Context(), site, nodes)
			} else if err == nil {
				err = drain.Resume(command.Context(), site, nodes, drain.Admin)
			}
			if err != nil {
				return err
			}
			return reportResumed(site, nodes, before)
		},
	}
	command.Flags().BoolVar(&force, "force", false, "also lift the holds of an upgrade or a shutdown")
	return command
}

func reportResumed(site *racks.Site, nodes []*racks.Node, before map[string]drain.Holds) error {
	after, err := drain.Reasons(site)
	if err != nil {
		return err
	}
	var free, freed []*racks.Node
	held := map[string][]string{}
	for _, node := range nodes {
		if holds := after[node.Name]; len(holds) > 0 {
			held[holds.String()] = append(held[holds.String()], node.Name)
		} else if free = append(free, node); len(before[node.Name]) > 0 {
			freed = append(freed, node)
		}
	}
	if len(free) > 0 {
		note("resumed %s", racks.Fold(free))
	}
	if err := health.Note(site, freed, health.Resumed, ""); err != nil || len(held) == 0 {
		return err
	}
	var lines []string
	for _, reason := range racks.SortedKeys(held) {
		lines = append(lines, nodeset.Fold(held[reason])+" ("+reason+")")
	}
	note("still held: %s; --force lifts every hold", strings.Join(lines, ", "))
	return exitStatus(exitFailed)
}
