package main

import (
	"github.com/spf13/cobra"

	"muster/internal/service"
	"muster/racks"
)

func init() { register(nodeCommand) }

func nodeCommand() *cobra.Command {
	return parent("node", "Add, change and remove nodes",
		editThenApply(nodeAddCommand()), editThenApply(nodeImportCommand()), editThenApply(guardingUpgrade(nodeSetCommand())), editThenApply(nodeRemoveCommand()))
}

// addNodes adds all of the table or none of it, and prints the new names.
func addNodes(command *cobra.Command, table *racks.Table, rack int) error {
	var added []*racks.Node
	err := editSite(command, func(site *racks.Site) (err error) {
		if added, err = site.Import(table, rack); err != nil {
			return err
		}
		return checkImages(site, added)
	})
	if err != nil {
		return err
	}
	if len(added) == 1 {
		note("added %s at %s", added[0].Name, added[0].IP)
	} else {
		note("added %d nodes: %s", len(added), racks.Fold(added))
	}
	return printLines(racks.Names(added))
}

func checkImages(site *racks.Site, nodes []*racks.Node) error {
	checked := map[string]bool{"": true}
	for _, node := range nodes {
		if image := node.Get("image"); !checked[image] {
			if err := service.CheckImage(site, image); err != nil {
				return err
			}
			checked[image] = true
		}
	}
	return nil
}
