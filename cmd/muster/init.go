package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"muster/racks"
)

func init() { register(initCommand) }

func initCommand() *cobra.Command {
	var plan racks.Plan
	command := &cobra.Command{
		Use:     "init --name NAME --network CIDR --head IP [--pool FIRST-LAST]",
		Short:   "Write a new site",
		Long:    "Write cluster.toml and an empty nodes.csv, and nothing else. A site that exists is never overwritten.",
		Example: "  muster init --name fellowship --network 10.5.0.0/16 --head 10.5.0.1",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := racks.Init(siteDir(), plan); err != nil {
				return err
			}
			note("wrote the site in %s; next: muster node add MAC", siteDir())
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&plan.Name, "name", "", "the cluster's name")
	flags.StringVar(&plan.Network, "network", "", "the private network, such as 10.5.0.0/16")
	flags.StringVar(&plan.Head, "head", "", "the head's address on that network")
	flags.StringVar(&plan.Pool, "pool", "", "addresses to lease to unknown machines")
	flags.StringVar(&plan.HeadName, "head-name", "", "the head's short host name (default this machine's)")
	for _, name := range []string{"name", "network", "head"} {
		_ = command.MarkFlagRequired(name)
	}
	command.PreRun = func(*cobra.Command, []string) {
		if plan.HeadName == "" {
			plan.HeadName = thisHostName()
		}
	}
	return command
}

func thisHostName() string {
	full, _ := os.Hostname()
	if name, _, _ := strings.Cut(strings.ToLower(full), "."); racks.CheckHostName(name) == nil {
		return name
	}
	return "head"
}
