package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"muster/internal/nodestate"
	"muster/racks"
	"muster/racks/elevation"
)

func init() { register(rackCommand) }

func rackCommand() *cobra.Command { return parent("rack", "Look at the racks", rackShowCommand()) }

func rackShowCommand() *cobra.Command {
	var asSVG, asJSON, noState bool
	var probe probeFlag
	command := &cobra.Command{
		Use:     "show [RACK...]",
		Short:   "Draw racks from the front, with each node's state",
		Long:    "Draw racks from the front, with each node's state.\n" + probeHelp,
		Example: "  muster rack show 3\n  muster rack show --svg >racks.svg",
		RunE: func(command *cobra.Command, args []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			chosen, err := elevation.Choose(elevation.Of(site), args)
			if err != nil {
				return err
			}
			var looks map[string]elevation.Look
			if !noState {
				looks = liveLooks(command.Context(), site, chosen, probe)
			}
			look := func(node *racks.Node) elevation.Look { return looks[node.Name] }
			if asJSON {
				return printJSON(elevation.List(chosen, look))
			} else if asSVG {
				_, err = fmt.Print(elevation.SVG(chosen, look))
				return err
			}
			colour := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == ""
			drawings := make([]string, len(chosen))
			for i, rack := range chosen {
				drawings[i] = elevation.Text(rack, look, colour)
			}
			_, err = fmt.Print(strings.Join(drawings, "\n"))
			return err
		},
	}
	command.Flags().BoolVar(&asSVG, "svg", false, "print an SVG picture")
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each item in the racks")
	command.Flags().BoolVar(&noState, "no-state", false, "draw the site alone, and ask no node or daemon")
	probe.addTo(command)
	command.MarkFlagsMutuallyExclusive("no-state", "probe")
	command.MarkFlagsMutuallyExclusive("svg", "json")
	return command
}

// liveLooks draws what it can, and names the sources that it could not ask.
func liveLooks(ctx context.Context, site *racks.Site, chosen []elevation.Rack, probe probeFlag) map[string]elevation.Look {
	var nodes []*racks.Node
	for _, rack := range chosen {
		nodes = append(nodes, rack.Nodes()...)
	}
	report := probe.collect(ctx, site, nodes, nodestate.AskForRacks)
	if err := cmp.Or(report.NotProbed, errors.Join(report.SchedulerErr, report.OffErr)); err != nil {
		note("%v", err)
	}
	return report.Looks()
}
