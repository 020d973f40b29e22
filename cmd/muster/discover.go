package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	dhcptftp "muster/dhcp-tftp"
	"muster/internal/ops/discover"
	"muster/internal/ops/edit"
)

func init() { register(discoverCommand) }

type discoverFlags struct {
	search                   discover.Search
	add, watch, long, asJSON bool
	timeout                  time.Duration
	count, rack, unit, cores uint16
	groups                   []string
}

func discoverCommand() *cobra.Command {
	var d discoverFlags
	command := &cobra.Command{
		Use:   "discover",
		Short: "List unknown machines that ask for DHCP, or add them as they are powered on",
		Long: `List the MACs that ask for DHCP and are not in the site, in the order in which they were powered on.
--add makes nodes of them in that order. --watch skips those that are on already, and waits for more.`,
		Example: "  muster discover --long\n  muster discover --watch --add --rack 3 --unit 1 --count 32",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			for flag, needs := range map[string]string{"rack": "add", "unit": "add", "cores": "add", "group": "add", "no-apply": "add", "force": "add", "timeout": "watch"} {
				if command.Flags().Changed(flag) && !command.Flags().Changed(needs) {
					return usagef("--%s goes with --%s", flag, needs)
				}
			}
			prefix, ok := discover.ParsePrefix(d.search.Prefix)
			if !ok {
				return usagef("--prefix takes the start of a MAC, such as 3c:ec:ef")
			}
			d.search.Dir, d.search.Prefix, d.search.Count = siteDir(), prefix, int(d.count)
			return d.run(command)
		},
	}
	flags := command.Flags()
	flags.DurationVar(&d.search.Within, "since", time.Hour, "leave out machines that have been silent for this long")
	flags.StringVar(&d.search.Prefix, "prefix", "", "only MACs with this prefix, which keeps BMCs and switches out")
	flags.BoolVarP(&d.long, "long", "l", false, "print a table, with times and addresses from the pool")
	flags.BoolVar(&d.asJSON, "json", false, "print an object for each machine")
	flags.BoolVar(&d.watch, "watch", false, "wait for machines to be powered on")
	flags.DurationVar(&d.timeout, "timeout", 0, "stop watching after this long")
	flags.Uint16Var(&d.count, "count", 0, "stop after `N` machines")
	flags.BoolVar(&d.add, "add", false, "add each as a node, and print its name")
	flags.Uint16Var(&d.rack, "rack", 1, "the rack `N` of the new nodes")
	flags.Uint16Var(&d.unit, "unit", 0, "the first one's position `U`; the others follow upwards")
	flags.Uint16Var(&d.cores, "cores", 0, "the number `N` of job slots of each")
	flags.StringSliceVar(&d.groups, "group", nil, "a group for them to join; may be repeated")
	addEditFlags(command)
	for _, pair := range [][]string{{"long", "json", "add"}, {"long", "json", "watch"}} {
		command.MarkFlagsMutuallyExclusive(pair...)
	}
	return command
}

func (d *discoverFlags) run(command *cobra.Command) error {
	handle := printLines
	if d.add {
		cell := func(number uint16) string { return strings.TrimPrefix(strconv.Itoa(int(number)), "0") }
		cells := edit.NewNodes{Rack: cell(d.rack), Unit: cell(d.unit), Cores: cell(d.cores), Groups: d.groups}
		handle = discover.Adder(command.Context(), editorFor(command), cells, printLines)
	}
	if d.watch {
		return d.search.Watch(command.Context(), d.timeout, note, handle)
	}
	found, err := d.search.List()
	switch {
	case err != nil:
		return err
	case d.asJSON:
		return printJSON(found)
	case len(found) == 0 && d.add:
		return fmt.Errorf("no unknown machine has asked for DHCP within %s", d.search.Within)
	case len(found) == 0:
		note("no unknown machine has asked for DHCP within %s", d.search.Within)
		return nil
	case d.long:
		return printTable(unknownMACRows(found))
	}
	return handle(discover.MACs(found))
}

func unknownMACRows(found []dhcptftp.UnknownMAC) [][]string {
	rows := [][]string{{"MAC", "FIRST", "LAST", "REQUESTS", "ADDRESS"}}
	for _, machine := range found {
		address, _ := machine.Address.MarshalText()
		rows = append(rows, []string{machine.MAC, machine.First.Format(time.DateTime), machine.Last.Format(time.DateTime), strconv.Itoa(machine.Requests), string(address)})
	}
	return rows
}
