package main

import (
	"github.com/spf13/cobra"

	"muster/internal/ops/edit"
	"muster/racks/imports"
)

func nodeImportCommand() *cobra.Command {
	var request edit.NodeImport
	var renames []string
	command := &cobra.Command{
		Use:   "import FILE",
		Short: "Add or update the nodes that a file lists",
		Long: `Add every node of a CSV file, an ISC dhcpd.conf, an ethers file, Warewulf's nodes.conf or a
switch's MAC table, or else none of them, and print their names. A FILE of - is standard input.
Standard error says what became of each column, what was skipped, and what is wrong with each bad line.
BMC passwords go to the site's secrets. The file may have up to 32 MiB and 100,000 nodes.`,
		Example: `  muster node import delivery.csv --rack 4 --dry-run
  muster node import delivery.csv --column 'LAN2 MAC=mac' --column Price=
  muster node import serials.csv --update`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if request.Path = args[0]; request.Path == "-" {
				request.Path = "/dev/stdin"
			}
			for _, pair := range renames {
				rename, err := imports.ParseRename(pair)
				if err != nil {
					return usageError{err}
				}
				request.Renames = append(request.Renames, rename)
			}
			return editorFor(command).ImportNodes(command.Context(), request, printLines)
		},
	}
	flags := command.Flags()
	flags.IntVar(&request.Rack, "rack", 0, "the rack of new nodes for which the file gives none")
	flags.BoolVar(&request.DryRun, "dry-run", false, "say what would be done, and change nothing")
	flags.BoolVar(&request.Update, "update", false, "also change the nodes that the site has, found by MAC or else by name")
	flags.StringArrayVar(&renames, "column", nil, "`THEIRS=OURS` reads a heading or column number as muster's column; THEIRS= leaves it out; may be repeated")
	return command
}
