package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"muster/internal/nodestate"
	"muster/internal/ops/push"
	"muster/netboot-image/nodeconf"
	"muster/racks"
)

func init() { register(pushCommand) }

func pushCommand() *cobra.Command {
	var dryRun, asJSON bool
	var atOnce int
	command := &cobra.Command{
		Use:   "push [SET...]",
		Short: "Give running nodes their overlays, mounts, accounts and settings",
		Long: `Have running nodes take what muster apply last rendered. Each replaces the files that differ, mounts and unmounts,
restarts what changed, and says what only a boot can change. No job is ended, and nothing is unmounted under one.
With no SET it changes nothing, and lists the nodes that are behind; @all is every node.
The exit status is 1 if a node is left in need of a push, or the site has changes that are not applied.`,
		Example:           "  muster apply && muster push @all\n  muster push --dry-run @gpu",
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			if atOnce < 1 {
				return usagef("--fanout must be 1 or more")
			}
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			if err := probeFlag(false).check(site); err != nil {
				return errors.Unwrap(err)
			}
			if dryRun || len(sets) == 0 {
				return listBehind(command.Context(), site, nodes, asJSON)
			}
			warnOfOverlays(site)
			unapplied := make(chan error, 1)
			go func() { unapplied <- push.CheckApplied(site) }()
			report, err := push.Changes(command.Context(), site, nodes, atOnce)
			if asJSON {
				err = errors.Join(err, printJSON(report))
			} else {
				err = errors.Join(err, printLines(report.Lines()))
			}
			if err = cmp.Or(err, <-unapplied); err == nil && !report.Done() {
				return exitStatus(exitFailed)
			}
			return err
		},
	}
	command.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "change nothing, and list the nodes that are behind")
	command.Flags().IntVarP(&atOnce, "fanout", "f", push.DefaultFanout, "the most nodes at once")
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each node")
	return command
}

func listBehind(ctx context.Context, site *racks.Site, nodes []*racks.Node, asJSON bool) (err error) {
	report := nodestate.Collect(ctx, site, nodes, nodestate.AskPorts|nodestate.AskSettings)
	if asJSON {
		type listed struct {
			Name string `json:"name"`
			nodestate.Settings
		}
		list := make([]listed, len(nodes))
		for i, node := range report.Nodes {
			list[i] = listed{node.Name, node.Settings}
		}
		err = printJSON(list)
	} else if err = printLines(report.Behind()); len(report.Behind()) == 0 {
		note("no running node is behind")
	}
	if err = cmp.Or(err, report.SettingsErr); err == nil && slices.ContainsFunc(report.Nodes, func(node nodestate.Node) bool { return node.NeedsPush }) {
		note("nothing was pushed; `muster push SET` does that, and @all is every node")
		return exitStatus(exitFailed)
	}
	return err
}

func warnOfOverlays(site *racks.Site) {
	for _, warning := range append(nodeconf.Warnings(site), site.CheckWarnings()...) {
		note("warning: %s", warning)
	}
}
