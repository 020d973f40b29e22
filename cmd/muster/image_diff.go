package main

import (
	"github.com/spf13/cobra"

	image "muster/netboot-image"
)

func imageDiffCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:               "diff A [B]",
		Short:             "Show how two images differ, or what was changed in one by hand",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completeImages,
		RunE: func(_ *cobra.Command, names []string) error {
			_, store, err := loadStore()
			if err != nil {
				return err
			}
			var differences []image.Difference
			if len(names) == 1 {
				differences, err = store.Changes(names[0])
			} else {
				differences, err = store.Diff(names[0], names[1])
			}
			if err != nil {
				return err
			} else if asJSON {
				return printJSON(differences)
			} else if len(differences) == 0 {
				note("no differences")
			}
			var lines []string
			for _, difference := range differences {
				lines = append(lines, difference.String())
			}
			return printLines(blankControls(lines))
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
