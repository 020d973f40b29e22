package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/fanout"
	"muster/internal/ops/upgrade"
	"muster/racks"
	"muster/racks/nodeset"
)

func imageRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "remove NAME",
		Short:             "Delete an image that no node runs or is set to boot",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeImages,
		RunE: func(command *cobra.Command, args []string) error {
			name := args[0]
			// The site stays locked, so that nobody assigns the image meanwhile.
			return racks.Edit(siteDir(), func(site *racks.Site) error {
				if _, err := storeOf(site).Get(name); err != nil {
					return err
				}
				if err := checkUnassigned(site, name); err != nil {
					return err
				}
				if err := upgrade.CheckUnneeded(site, name); err != nil {
					return err
				}
				if err := checkNotRunning(command.Context(), site, name); err != nil {
					return err
				}
				return storeOf(site).Remove(name)
			})
		},
	}
}

func checkUnassigned(site *racks.Site, name string) error {
	if nodes := nodesBooting(site, name); len(nodes) > 0 {
		return fmt.Errorf("the image %s is in use: %s would boot it; `muster image use` gives them another", name, racks.Fold(nodes))
	}
	if site.Boot.Image == name {
		return fmt.Errorf("the image %s is in use: [boot] in %s gives it to new nodes", name, racks.SettingsFile)
	}
	for _, group := range racks.SortedKeys(site.Groups) {
		if site.Groups[group].Image == name {
			return fmt.Errorf("the image %s is in use: [groups.%s] in %s names it", name, group, racks.SettingsFile)
		}
	}
	return nil
}

func checkNotRunning(ctx context.Context, site *racks.Site, name string) error {
	if _, err := os.Stat(site.State.AdminKey()); os.IsNotExist(err) {
		return nil // the site was never applied, so no node has booted
	}
	options := fanout.AsRoot(site)
	options.CommandTimeout = time.Minute
	answers, err := fanout.Gather(ctx, fanout.Targets(site.Nodes), "[ ! -e /etc/muster-image ] || cat /etc/muster-image", options)
	if err != nil {
		return err
	}
	var running, silent []string
	var unclear []fanout.Result
	for _, answer := range answers {
		switch {
		case answer.Status == fanout.OK && strings.TrimSpace(answer.Stdout) == name:
			running = append(running, answer.Node)
		case errors.Is(answer.Err, fanout.ErrSilent):
			silent = append(silent, answer.Node)
		case answer.Status != fanout.OK:
			unclear = append(unclear, answer.Result)
		}
	}
	if len(running) > 0 {
		return fmt.Errorf("the image %s is still running on %s; reboot them first", name, nodeset.Fold(running))
	}
	if len(unclear) > 0 {
		return fmt.Errorf("cannot tell whether these nodes run %s:\n%s", name, strings.Join(fanout.Summary(unclear), "\n"))
	}
	if len(silent) > 0 {
		note("%s did not answer, and are taken to be off", nodeset.Fold(silent))
	}
	return nil
}
