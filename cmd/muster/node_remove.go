package main

import (
	"github.com/spf13/cobra"

	"muster/racks"
)

func nodeRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "remove SET...",
		Short:             "Take nodes out of the site",
		Example:           "  muster node remove 'r03n[07-08]'",
		Args:              needsNodes,
		ValidArgsFunction: completeNodes,
		RunE: func(_ *cobra.Command, sets []string) error {
			var nodes []*racks.Node
			err := racks.Edit(siteDir(), func(site *racks.Site) (err error) {
				nodes, err = site.Select(sets...)
				site.Remove(nodes)
				return err
			})
			if err == nil {
				note("removed %s", racks.Fold(nodes))
			}
			return err
		},
	}
}
