package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"muster/internal/platform"
	"muster/internal/service"
	"muster/racks"
)

// commands holds the makers of the top-level commands. Each command's file adds its own.
var commands []func() *cobra.Command

func register(makers ...func() *cobra.Command) { commands = append(commands, makers...) }

var siteFlag string

// rootCommand also gives a flag that turns true once a command starts: any error before that is one of usage.
func rootCommand() (*cobra.Command, *bool) {
	root := parent("muster", "Provision and run a FreeBSD cluster")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentFlags().StringVar(&siteFlag, "site", "", "the site's directory (default $MUSTER_SITE, else the system's)")
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	groupCommands(root)
	started := new(bool)
	markStart(root, started)
	return root, started
}

func markStart(command *cobra.Command, started *bool) {
	if run := command.RunE; run != nil {
		command.RunE = func(command *cobra.Command, args []string) error {
			*started = true
			return run(command, args)
		}
	}
	for _, child := range command.Commands() {
		markStart(child, started)
	}
}

// parent makes a command that only holds others.
func parent(name, short string, children ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: name, Short: short, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				_ = command.Usage()
				return exitStatus(exitUsage)
			}
			if near := command.SuggestionsFor(args[0]); len(near) > 0 {
				return usagef("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
			}
			return usagef("unknown command %q", args[0])
		},
	}
	command.AddCommand(children...)
	return command
}

func siteDir() string {
	return cmp.Or(siteFlag, os.Getenv("MUSTER_SITE"), platform.This().SiteDir)
}

// loadOnHead loads the site for a command that makes sense only on its head.
func loadOnHead() (*racks.Site, error) {
	site, err := racks.Load(siteDir())
	if err != nil {
		return nil, err
	}
	return site, service.CheckIsHead(site)
}

// loadNodes loads the site and selects the sets, or every node if there is no set.
// A command that disturbs nodes must therefore demand a set, with needsNodes.
func loadNodes(sets []string) (*racks.Site, []*racks.Node, error) {
	site, err := racks.Load(siteDir())
	if err != nil {
		return nil, nil, err
	}
	if len(sets) == 0 {
		sets = []string{"@all"}
	}
	nodes, err := site.Select(sets...)
	return site, nodes, err
}

func needsNodes(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usagef("name the nodes; @all is every one")
	}
	return nil
}

// completeNodes offers the site's nodes and groups to the shell.
func completeNodes(_ *cobra.Command, _ []string, typed string) (words []string, _ cobra.ShellCompDirective) {
	site, err := racks.Load(siteDir())
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	known := map[string]bool{"@all": true}
	for _, node := range site.Nodes {
		known[node.Name] = true
		if node.Rack != 0 {
			known["@"+racks.RackName(node.Rack)] = true
		}
		for _, group := range node.Groups {
			known["@"+group] = true
		}
	}
	done := typed[:strings.LastIndexAny(typed, ",!&^")+1]
	for _, word := range racks.SortedKeys(known) {
		if strings.HasPrefix(done+word, typed) {
			words = append(words, done+word)
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}
