package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"muster/racks"
)

func nodeSetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "set SET KEY=VALUE...",
		Short: "Change columns of nodes",
		Long: `Change columns of nodes.csv. An empty VALUE clears the cell, and a new KEY adds a column.
A node that runs a job gets another name, address or MAC only with --force, which ends the job.`,
		Example: `  muster node set r03n07 mac=02:05:00:00:0a:11
  muster node set @rack3 cores=32 groups=epyc,ib`,
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, args []string) error {
			return editSite(command, func(site *racks.Site) error {
				nodes, err := site.Select(args[0])
				if err != nil {
					return err
				}
				for _, pair := range args[1:] {
					if err := setPair(site, nodes, pair); err != nil {
						return err
					}
				}
				return checkImages(site, nodes)
			})
		},
	}
}

func setPair(site *racks.Site, nodes []*racks.Node, pair string) error {
	key, value, found := strings.Cut(pair, "=")
	column := racks.ColumnName(key)
	if !found || column == "" || strings.ContainsAny(column, "\r\n") {
		return usagef("%q is not KEY=VALUE", pair)
	}
	if i := slices.IndexFunc(site.Columns, func(known string) bool { return strings.EqualFold(known, column) }); i >= 0 {
		column = site.Columns[i]
	} else if value != "" {
		note("%s gets the new column %q", racks.NodesFile, column)
	}
	return site.SetCell(nodes, column, value)
}
