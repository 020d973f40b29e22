package main

import (
	"github.com/spf13/cobra"
)

func nodeImportCommand() *cobra.Command {
	var rack int
	command := &cobra.Command{
		Use:   "import FILE",
		Short: "Add the nodes that a file lists",
		Long: `Add every node of a CSV file, an ISC dhcpd.conf, an ethers file, Warewulf's nodes.conf or a
switch's MAC table, or else none of them. A FILE of - is standard input.
The file may have up to 32 MiB and 100,000 nodes.`,
		Example: "  muster node import delivery.csv --rack 4",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			path := args[0]
			if path == "-" {
				path = "/dev/stdin"
			}
			return editorFor(command).ImportNodes(command.Context(), path, rack, printLines)
		},
	}
	command.Flags().IntVar(&rack, "rack", 0, "the rack of nodes for which the file gives none")
	return command
}
