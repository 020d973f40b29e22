package main

import (
	"context"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"muster/internal/nodestate"
	"muster/racks"
)

func init() { register(nodesCommand) }

func nodesCommand() *cobra.Command {
	var fold, long, asCSV, asJSON bool
	var states []string
	var probe probeFlag
	command := &cobra.Command{
		Use:   "nodes [SET...]",
		Short: "List nodes",
		Long: "List nodes, a name a line. The states are: " + strings.Join(nodestate.States, ", ") + `.
On a machine that is not the site's head, --state connects to nothing unless given --probe:
every node is unknown, and asking for another state fails.`,
		Example:           "  muster nodes @rack3 --state reachable --state execd-down",
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			if len(states) == 0 { // nearly all that a listing allocates lives until it ends
				debug.SetGCPercent(800)
			}
			site, nodes, err := loadNodes(sets)
			if err == nil && len(states) > 0 {
				nodes, err = inStates(command.Context(), site, nodes, states, probe)
			}
			switch {
			case err != nil:
				return err
			case fold && len(nodes) > 0:
				return printLines([]string{racks.Fold(nodes)})
			case long:
				return printTable(nodeRows(site, nodes))
			case asCSV:
				_, err := os.Stdout.Write(site.CSV(nodes))
				return err
			case asJSON:
				return printJSON(nodeObjects(site, nodes))
			}
			return printLines(racks.Names(nodes))
		},
	}
	flags := command.Flags()
	flags.BoolVarP(&fold, "fold", "f", false, "print one node set")
	flags.BoolVarP(&long, "long", "l", false, "print a table of every column")
	flags.BoolVar(&asCSV, "csv", false, "print CSV")
	flags.BoolVar(&asJSON, "json", false, "print a list of objects keyed by column")
	flags.StringArrayVar(&states, "state", nil, "only nodes in this state; a,b is either, and repeating the flag is both")
	probe.addTo(command)
	command.MarkFlagsMutuallyExclusive("fold", "long", "csv", "json")
	_ = command.RegisterFlagCompletionFunc("state", cobra.FixedCompletions(nodestate.States, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func inStates(ctx context.Context, site *racks.Site, nodes []*racks.Node, states []string, probe probeFlag) ([]*racks.Node, error) {
	filter, err := nodestate.ParseFilter(states)
	if err != nil {
		return nil, usageError{err}
	}
	report := probe.collect(ctx, site, nodes, filter.Sources())
	chosen, err := filter.Select(report, nodes)
	if err == nil && report.NotProbed != nil {
		note("%v", report.NotProbed)
	}
	return chosen, err
}

func nodeRows(site *racks.Site, nodes []*racks.Node) [][]string {
	rows := make([][]string, len(nodes)+1)
	for _, column := range site.Columns {
		rows[0] = append(rows[0], strings.ToUpper(column))
		for i, node := range nodes {
			rows[i+1] = append(rows[i+1], node.Get(column))
		}
	}
	return rows
}

// nodeObjects gives numbers as numbers, null if unset, groups as a list and all else as text.
func nodeObjects(site *racks.Site, nodes []*racks.Node) []map[string]any {
	objects := make([]map[string]any, len(nodes))
	for i, node := range nodes {
		object := map[string]any{}
		for _, column := range site.Columns {
			object[column] = node.Get(column)
		}
		for column, count := range map[string]int{"rack": node.Rack, "unit": node.Unit, "cores": node.Cores} {
			object[column] = count
			if count == 0 {
				object[column] = nil
			}
		}
		object["groups"] = append([]string{}, node.Groups...)
		objects[i] = object
	}
	return objects
}
