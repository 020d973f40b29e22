package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"muster/racks"
	"muster/racks/inventory"
	"muster/racks/nodeset"
)

func init() { register(inventoryCommand) }

func inventoryCommand() *cobra.Command {
	return parent("inventory", "Describe the site to Ansible and ClusterShell",
		inventorySetupCommand(), inventoryAnsibleCommand(), inventoryGroupsCommand())
}

func inventorySetupCommand() *cobra.Command {
	files := map[string]func([]string) string{"ansible": inventory.AnsibleScript, "clustershell": inventory.ClusterShellSource}
	return &cobra.Command{
		Use:   "setup ansible|clustershell",
		Short: "Print the file that makes the tool read this site",
		Long:  "Print an inventory script for Ansible, or a group source for ClusterShell. Either asks muster each time, so it is written only once.",
		Example: `  muster inventory setup ansible >inventory && chmod +x inventory
  muster inventory setup clustershell >/etc/clustershell/groups.conf.d/muster.conf`,
		ValidArgs: racks.SortedKeys(files),
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(_ *cobra.Command, args []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			program, err := os.Executable()
			if err == nil {
				_, err = fmt.Print(files[args[0]]([]string{program, "--site", site.Dir}))
			}
			return err
		},
	}
}

func inventoryAnsibleCommand() *cobra.Command {
	var host string
	command := &cobra.Command{
		Use:   "ansible",
		Short: "Print the nodes as an Ansible inventory, in JSON",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			} else if host == "" {
				return printJSON(inventory.Ansible(site))
			}
			i := slices.Index(racks.Names(site.Nodes), strings.ToLower(host))
			if i < 0 {
				return fmt.Errorf("no such node in the site: %s", host)
			}
			return printJSON(inventory.HostVariables(site, site.Nodes[i]))
		},
	}
	command.Flags().Bool("list", false, "every group and node (the default)")
	command.Flags().StringVar(&host, "host", "", "only the variables of this `NODE`")
	command.MarkFlagsMutuallyExclusive("list", "host")
	return command
}

func inventoryGroupsCommand() *cobra.Command {
	var node string
	var asJSON bool
	command := &cobra.Command{
		Use:   "groups [GROUP]",
		Short: "List the groups, racks and roles, or the nodes of one",
		Long:  "List the site's groups, racks and roles, a name a line. With GROUP, which may be all, print its nodes as one node set.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if node != "" && len(args) > 0 {
				return usagef("give a GROUP or --node, not both")
			}
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			groups := inventory.Groups(site)
			if len(args) > 0 {
				groups["all"] = racks.Names(site.Nodes)
				return printGroup(groups, strings.ToLower(strings.TrimPrefix(args[0], "@")), asJSON)
			}
			// ClusterShell also asks about hosts of its other sources, so an unknown node is no error.
			maps.DeleteFunc(groups, func(_ string, members []string) bool {
				return node != "" && !slices.Contains(members, strings.ToLower(node))
			})
			if asJSON {
				return printJSON(groups)
			}
			return printLines(slices.SortedFunc(maps.Keys(groups), nodeset.Compare))
		},
	}
	command.Flags().StringVar(&node, "node", "", "only the groups that this `NODE` is in")
	command.Flags().BoolVar(&asJSON, "json", false, "print an object with each group's list of nodes")
	return command
}

func printGroup(groups map[string][]string, name string, asJSON bool) error {
	members, known := groups[name]
	switch {
	case !known:
		return fmt.Errorf("no such group in the site: @%s", name)
	case asJSON:
		return printJSON(map[string][]string{name: members})
	case len(members) == 0:
		return nil
	}
	return printLines([]string{nodeset.Fold(members)})
}
