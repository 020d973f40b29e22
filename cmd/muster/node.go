package main

import (
	"github.com/spf13/cobra"
)

func init() { register(nodeCommand) }

func nodeCommand() *cobra.Command {
	return parent("node", "Add, change and remove nodes",
		addEditFlags(nodeAddCommand()), addEditFlags(nodeImportCommand()), addEditFlags(nodeSetCommand()), addEditFlags(nodeRemoveCommand()))
}
