package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	dhcptftp "muster/dhcp-tftp"
	"muster/racks"
)

func init() { register(discoverCommand) }

// discovery is one run of the command.
type discovery struct {
	command                  *cobra.Command
	add, watch, long, asJSON bool
	since, timeout           time.Duration
	prefix                   string
	count, rack, unit, cores uint16
	groups                   []string
}

func discoverCommand() *cobra.Command {
	var d discovery
	command := &cobra.Command{
		Use:   "discover",
		Short: "List unknown machines that ask for DHCP, or add them as they are powered on",
		Long: `List the MACs that ask for DHCP and are not in the site, in the order in which they were powered on.
--add makes nodes of them in that order. --watch passes over those that are on already, and waits for more.`,
		Example: "  muster discover --long\n  muster discover --watch --add --rack 3 --unit 1 --count 32",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			for flag, needs := range map[string]string{"rack": "add", "unit": "add", "cores": "add", "group": "add", "no-apply": "add", "force": "add", "timeout": "watch"} {
				if command.Flags().Changed(flag) && !command.Flags().Changed(needs) {
					return usagef("--%s goes with --%s", flag, needs)
				}
			}
			if d.prefix = strings.ToLower(strings.NewReplacer(":", "", "-", "", ".", "").Replace(d.prefix)); strings.Trim(d.prefix, "0123456789abcdef") != "" {
				return usagef("--prefix takes the start of a MAC, such as 3c:ec:ef")
			}
			d.command = command
			return d.run()
		},
	}
	flags := command.Flags()
	flags.DurationVar(&d.since, "since", time.Hour, "leave out machines that have been silent for this long")
	flags.StringVar(&d.prefix, "prefix", "", "only MACs that start so, which keeps BMCs and switches out")
	flags.BoolVarP(&d.long, "long", "l", false, "print a table, with times and addresses from the pool")
	flags.BoolVar(&d.asJSON, "json", false, "print an object for each machine")
	flags.BoolVar(&d.watch, "watch", false, "wait for machines to be powered on")
	flags.DurationVar(&d.timeout, "timeout", 0, "stop watching after this long")
	flags.Uint16Var(&d.count, "count", 0, "stop after `N` machines")
	flags.BoolVar(&d.add, "add", false, "add each as a node, and print its name")
	flags.Uint16Var(&d.rack, "rack", 1, "the rack `N` of the new nodes")
	flags.Uint16Var(&d.unit, "unit", 0, "the first one's place `U`; the others follow upwards")
	flags.Uint16Var(&d.cores, "cores", 0, "the number `N` of job slots of each")
	flags.StringSliceVar(&d.groups, "group", nil, "a group for them to join; may be repeated")
	addEditFlags(command)
	for _, pair := range [][]string{{"long", "json", "add"}, {"long", "json", "watch"}} {
		command.MarkFlagsMutuallyExclusive(pair...)
	}
	return command
}

func (d *discovery) run() error {
	since := time.Now().Add(-d.since)
	found, err := d.look(since)
	if err != nil {
		return err
	}
	if d.watch {
		return d.follow(since, found)
	}
	if d.count > 0 {
		found = found[:min(len(found), int(d.count))]
	}
	switch {
	case d.asJSON:
		return printJSON(found)
	case len(found) == 0 && d.add:
		return fmt.Errorf("no unknown machine has asked for DHCP within %s", d.since)
	case len(found) == 0:
		note("no unknown machine has asked for DHCP within %s", d.since)
		return nil
	case d.long:
		return printTable(unknownMACRows(found))
	}
	return d.take(found)
}

func (d *discovery) look(since time.Time) ([]dhcptftp.UnknownMAC, error) {
	site, err := racks.Load(siteDir())
	if err != nil {
		return nil, err
	}
	found, err := dhcptftp.UnknownMACs(site, since)
	return slices.DeleteFunc(found, func(s dhcptftp.UnknownMAC) bool {
		return !strings.HasPrefix(strings.ReplaceAll(s.MAC, ":", ""), d.prefix)
	}), err
}

// follow leaves the order to the log, so machines that start during an apply keep their places.
func (d *discovery) follow(since time.Time, early []dhcptftp.UnknownMAC) error {
	seen, started := map[string]bool{}, time.Now()
	for _, unknownMAC := range early {
		seen[unknownMAC.MAC] = true
		note("passing over %s, which has been asking since %s", unknownMAC.MAC, unknownMAC.First.Format(time.Stamp))
	}
	note("watching: power the machines on one by one; Ctrl-C ends it")
	for taken := 0; d.count == 0 || taken < int(d.count); time.Sleep(time.Second / 2) {
		if late := d.timeout > 0 && time.Since(started) > d.timeout; late && d.count > 0 {
			return fmt.Errorf("only %d of %d machines asked within %s", taken, d.count, d.timeout)
		} else if late {
			break
		}
		found, err := d.look(since)
		if found = slices.DeleteFunc(found, func(s dhcptftp.UnknownMAC) bool { return seen[s.MAC] }); d.count > 0 {
			found = found[:min(len(found), int(d.count)-taken)]
		}
		if err == nil && len(found) > 0 {
			err = d.take(found)
		}
		if err != nil {
			return err
		}
		for _, unknownMAC := range found {
			seen[unknownMAC.MAC], taken = true, taken+1
		}
	}
	return nil
}

// take prints the machines, or adds them.
func (d *discovery) take(found []dhcptftp.UnknownMAC) error {
	cell := func(number uint16) string { return strings.TrimPrefix(strconv.Itoa(int(number)), "0") }
	var macs []string
	table := &racks.Table{Columns: racks.BaseColumns}
	for _, unknownMAC := range found {
		macs = append(macs, unknownMAC.MAC)
		table.Rows = append(table.Rows, racks.Row{Cells: []string{"", unknownMAC.MAC, "", cell(d.rack), cell(d.unit), cell(d.cores), strings.Join(d.groups, " ")}})
		if d.unit > 0 {
			d.unit++
		}
	}
	if !d.add {
		return printLines(macs)
	}
	note("found %s", strings.Join(macs, " "))
	if err := addNodes(d.command, table, 0); err != nil {
		return err
	}
	return applyEdit(d.command)
}

func unknownMACRows(found []dhcptftp.UnknownMAC) [][]string {
	rows := [][]string{{"MAC", "FIRST", "LAST", "REQUESTS", "ADDRESS"}}
	for _, s := range found {
		address, _ := s.Address.MarshalText()
		rows = append(rows, []string{s.MAC, s.First.Format(time.DateTime), s.Last.Format(time.DateTime), strconv.Itoa(s.Requests), string(address)})
	}
	return rows
}
