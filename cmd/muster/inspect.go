package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"muster/internal/ops/inspect"
	"muster/racks"
)

func init() { register(inspectCommand) }

func inspectCommand() *cobra.Command {
	var asJSON, each, fillCores bool
	var by string
	command := &cobra.Command{
		Use:   "inspect SET...",
		Short: "Read nodes' hardware, and name those that differ from their group",
		Long: `Read the cores, memory, disks, link speeds, firmware, model and serial number of running nodes.
Each is compared with the nodes that have the same groups, of which a few outside SET are read too.
The exit status is 1 if a node differs, or does not answer and is not off on purpose.`,
		Example:           "  muster inspect @rack3\n  muster inspect --fill-cores @all\n  muster inspect --each --by rack @all",
		Args:              needsNodes,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			if !fillCores && (command.Flags().Changed("no-apply") || command.Flags().Changed("force")) {
				return usagef("--no-apply and --force are for --fill-cores")
			}
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			if by, err = knownColumn(site, by); err != nil {
				return err
			}
			if err := probeFlag(false).check(site); err != nil {
				return errors.Unwrap(err)
			}
			found, err := inspect.Run(command.Context(), site, nodes, by)
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(found)
			} else {
				err = printInspection(found, each)
			}
			for _, line := range inspectionNotes(found, nodes, by) {
				note("%s", line)
			}
			if err == nil && fillCores {
				err = inspect.FillCores(command.Context(), editorFor(command), found)
			}
			if err == nil && slices.ContainsFunc(found, func(node *inspect.Node) bool { return len(node.Differences) > 0 || node.Error != "" && !node.Off }) {
				return exitStatus(exitFailed)
			}
			return err
		},
	}
	command.Flags().StringVar(&by, "by", "groups", "the `COLUMN` of nodes.csv that says which nodes should be alike")
	command.Flags().BoolVar(&each, "each", false, "print a row for each node, with its serial number")
	command.Flags().BoolVar(&fillCores, "fill-cores", false, "write the cores that were found into the empty cores cells of nodes.csv")
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each node")
	return addEditFlags(command)
}

// nodesByText gathers nodes under texts, which keep the order in which they first came.
type nodesByText struct {
	texts []string
	nodes map[string][]*inspect.Node
}

func (n *nodesByText) add(text string, node *inspect.Node) {
	if n.nodes == nil {
		n.nodes = map[string][]*inspect.Node{}
	}
	if n.nodes[text] == nil {
		n.texts = append(n.texts, text)
	}
	n.nodes[text] = append(n.nodes[text], node)
}

func printInspection(found []*inspect.Node, each bool) error {
	var alike, differing nodesByText
	cells := func(node *inspect.Node) (row []string) {
		for _, fact := range inspect.Facts {
			row = append(row, fact.Text(node.Hardware))
		}
		return row
	}
	for _, node := range found {
		if node.Hardware != nil && each {
			alike.add(node.Name, node)
		} else if node.Hardware != nil {
			alike.add(strings.Join(cells(node), "\n"), node)
		}
		for _, difference := range node.Differences {
			differing.add(difference.String(), node)
		}
	}
	if alike.texts == nil {
		return nil
	}
	headings := []string{"NODES"}
	for _, fact := range inspect.Facts {
		headings = append(headings, strings.ToUpper(fact.Name))
	}
	rows := [][]string{append(headings, "SERIAL")}
	for _, text := range alike.texts {
		nodes, serial := alike.nodes[text], ""
		if len(nodes) == 1 {
			serial = nodes[0].Hardware.Serial
		}
		rows = append(rows, slices.Concat([]string{inspect.Fold(nodes)}, cells(nodes[0]), []string{serial}))
	}
	if err := printTable(rows); err != nil || differing.texts == nil {
		return err
	}
	lines := []string{""}
	for _, text := range differing.texts {
		verb := "differ"
		if len(differing.nodes[text]) == 1 {
			verb = "differs"
		}
		lines = append(lines, fmt.Sprintf("%s %s in %s", inspect.Fold(differing.nodes[text]), verb, text))
	}
	return printLines(lines)
}

func inspectionNotes(found []*inspect.Node, nodes []*racks.Node, by string) (lines []string) {
	var notes nodesByText
	for i, node := range found {
		switch {
		case node.Off:
			notes.add("not read: off on purpose", node)
		case node.Error != "":
			notes.add("not read: "+node.Error, node)
		case !node.Compared:
			notes.add("not compared: no other node with the same "+by+" was read", node)
		}
		if node.Hardware != nil && nodes[i].Cores > node.Hardware.Threads {
			notes.add(fmt.Sprintf("warning: cores is %d in %s, which is more than its threads (%d)", nodes[i].Cores, racks.NodesFile, node.Hardware.Threads), node)
		}
	}
	for _, text := range notes.texts {
		lines = append(lines, inspect.Fold(notes.nodes[text])+": "+text)
	}
	return lines
}
