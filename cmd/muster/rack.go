package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"muster/internal/nodestate"
	"muster/racks"
	"muster/racks/elevation"
	"muster/services/power"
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
		Example: "  muster rack show 3\n  muster rack show --svg >room.svg",
		RunE: func(command *cobra.Command, args []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			chosen, err := chooseRacks(elevation.Of(site), args)
			if err != nil {
				return err
			}
			looks := map[string]elevation.Look{}
			if why := probe.check(site); !noState && why != nil {
				note("%v", why)
				for _, node := range site.Nodes {
					looks[node.Name] = elevation.Look{State: nodestate.Unknown, Colour: stateColours[nodestate.Unknown]}
				}
			} else if !noState {
				looks = liveLooks(command.Context(), site, chosen)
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
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each thing in the racks")
	command.Flags().BoolVar(&noState, "no-state", false, "draw the site alone, and ask no node or daemon")
	probe.addTo(command)
	command.MarkFlagsMutuallyExclusive("no-state", "probe")
	command.MarkFlagsMutuallyExclusive("svg", "json")
	return command
}

// chooseRacks takes 3, rack3 and @rack3 alike.
func chooseRacks(all []elevation.Rack, names []string) (chosen []elevation.Rack, err error) {
	if len(names) == 0 {
		return all, nil
	}
	for _, name := range names {
		number, err := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(name, "@"), "rack"))
		i := slices.IndexFunc(all, func(rack elevation.Rack) bool { return rack.Number == number })
		if err != nil || i < 0 {
			return nil, fmt.Errorf("no such rack in the site: %q", name)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

var stateColours = map[string]string{
	nodestate.Idle: elevation.Green, nodestate.Busy: elevation.Blue, nodestate.Drained: elevation.Yellow, nodestate.Alarm: elevation.Yellow,
	nodestate.Unknown: elevation.Grey, string(power.Off): elevation.Grey,
}

// liveLooks asks about power only where a node is silent, to tell one that is off from one that is dead.
func liveLooks(ctx context.Context, site *racks.Site, chosen []elevation.Rack) map[string]elevation.Look {
	var nodes, silent []*racks.Node
	for _, rack := range chosen {
		nodes = append(nodes, rack.Nodes()...)
	}
	report := nodestate.Collect(ctx, site, nodes)
	if report.SchedulerErr != nil {
		note("%v", report.SchedulerErr)
	}
	for i, node := range nodes {
		if !report.Nodes[i].Reachable {
			silent = append(silent, node)
		}
	}
	readings := power.Switch{Site: site}.Status(ctx, silent)
	looks := map[string]elevation.Look{}
	for _, node := range report.Nodes {
		word := node.Scheduler
		if readings[node.Name].State == power.Off {
			word = string(power.Off)
		} else if !node.Reachable {
			word = "unreachable"
		}
		look := elevation.Look{State: word, Colour: cmp.Or(stateColours[word], elevation.Red)}
		if node.Used > 0 {
			look.State += fmt.Sprintf(" %d/%d", node.Used, node.Slots)
		}
		looks[node.Name] = look
	}
	return looks
}
