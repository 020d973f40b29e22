package main

import (
	"strings"

	"github.com/spf13/cobra"

	"muster/racks"
)

func imageUseCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "use NAME SET...",
		Short:   "Set the image that nodes boot next",
		Long:    "Set the image that nodes boot next. Given a whole @group or @all, nodes that join it later follow.",
		Example: "  muster image use 15.1-b @rack3",
		Args:    cobra.MinimumNArgs(2),
		ValidArgsFunction: func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return completeImages(command, args, typed)
			}
			return completeNodes(command, args, typed)
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if err := racks.UseImage(siteDir(), args[0], strings.Join(args[1:], " ")); err != nil {
				return err
			}
			return noteNextBoot(args[1:])
		},
	}
}

func imageRollbackCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "rollback SET...",
		Short:             "Set nodes back to the image that they had before",
		Args:              needsNodes,
		ValidArgsFunction: completeNodes,
		RunE: func(_ *cobra.Command, sets []string) error {
			if err := racks.RollbackImage(siteDir(), strings.Join(sets, " ")); err != nil {
				return err
			}
			return noteNextBoot(sets)
		},
	}
}

func noteNextBoot(sets []string) error {
	site, nodes, err := loadNodes(sets)
	byImage := map[string][]*racks.Node{}
	for _, node := range nodes {
		byImage[site.ImageOf(node)] = append(byImage[site.ImageOf(node)], node)
	}
	for _, name := range racks.SortedKeys(byImage) {
		note("%s will boot %s next", racks.Fold(byImage[name]), name)
	}
	return err
}
