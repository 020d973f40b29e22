// Package inspect reads the hardware of running nodes, and finds those that are unlike their group.
package inspect

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/fanout"
	"muster/internal/ops/edit"
	"muster/internal/state/poweroff"
	"muster/racks"
)

//go:embed read.sh
var readScript string

// mostPeers is how many more nodes of a group are read, to compare with.
const mostPeers = 16

// Node is what was found of one node.
type Node struct {
	Name        string       `json:"name"`
	Error       string       `json:"error,omitempty"`
	Off         bool         `json:"off,omitempty"`
	Hardware    *Hardware    `json:"hardware,omitempty"`
	Compared    bool         `json:"compared"`
	Differences []Difference `json:"differences"`

	group string
}

// Run inspects the nodes, and compares each with those that have the same cell in a column.
func Run(ctx context.Context, site *racks.Site, nodes []*racks.Node, column string) ([]*Node, error) {
	off, err := poweroff.Read(site)
	if err != nil {
		return nil, err
	}
	asked := slices.Concat(nodes, peers(site.Nodes, nodes, column, off))
	options := fanout.AsRoot(site)
	options.Fanout, options.CommandTimeout = 256, time.Minute
	outputs, err := fanout.GatherScript(ctx, fanout.Targets(asked), options, readScript)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	var found, read []*Node
	for i, output := range outputs {
		node := &Node{Name: asked[i].Name, Differences: []Difference{}, group: groupOf(asked[i], column)}
		if output.Err == nil {
			node.Hardware, output.Err = parse(output.Stdout)
		}
		if found = append(found, node); output.Err == nil {
			read = append(read, node)
			continue
		}
		_, marked := off[node.Name]
		node.Error, node.Off = output.Err.Error(), marked && output.Status == fanout.Unreachable
	}
	compare(read)
	return found[:len(nodes)], nil
}

func groupOf(node *racks.Node, column string) string {
	if column == "groups" {
		return strings.Join(slices.Sorted(slices.Values(node.Groups)), " ")
	}
	return strings.ToLower(node.Get(column))
}

// peers picks other nodes of the chosen ones' groups, from all over the site.
func peers(all, chosen []*racks.Node, column string, off poweroff.Marks) (picked []*racks.Node) {
	isChosen, others := map[*racks.Node]bool{}, map[string][]*racks.Node{}
	for _, node := range chosen {
		isChosen[node], others[groupOf(node, column)] = true, nil
	}
	for _, node := range all {
		group := groupOf(node, column)
		_, wanted := others[group]
		if _, isOff := off[node.Name]; wanted && !isOff && !isChosen[node] {
			others[group] = append(others[group], node)
		}
	}
	for _, group := range racks.SortedKeys(others) {
		count := min(len(others[group]), mostPeers)
		for i := range count {
			picked = append(picked, others[group][i*len(others[group])/count])
		}
	}
	return picked
}

// FillCores writes the cores of the nodes that were read into their cells of nodes.csv, where those are empty.
func FillCores(ctx context.Context, editor edit.Editor, found []*Node) error {
	cores := map[string]int{}
	for _, node := range found {
		if node.Hardware != nil {
			cores[node.Name] = node.Hardware.Cores
		}
	}
	byCores := map[int][]*racks.Node{}
	return editor.Run(ctx, edit.Change{
		Edit: func(site *racks.Site) (err error) {
			for _, node := range site.Nodes {
				if count := cores[node.Name]; count > 0 && node.Cores == 0 {
					byCores[count] = append(byCores[count], node)
				}
			}
			for count, nodes := range byCores {
				err = errors.Join(err, site.SetCell(nodes, "cores", strconv.Itoa(count)))
			}
			return err
		},
		Saved: func() error {
			for _, count := range racks.SortedKeys(byCores) {
				editor.Say("set cores=%d for %s", count, racks.Fold(byCores[count]))
			}
			if len(byCores) == 0 {
				editor.Say("no node that was read has an empty cores cell")
			}
			return nil
		},
	})
}
