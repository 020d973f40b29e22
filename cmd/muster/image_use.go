package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"muster/internal/ops/upgrade"
	image "muster/netboot-image"
	"muster/racks"
)

func imageUseCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "use NAME SET...",
		Short: "Set the image that nodes boot next",
		Long: `Set the image that nodes boot next. Given a whole @group or @all, nodes that join it later follow.
Nodes of an unfinished upgrade are refused; --force takes them out of it.`,
		Example: "  muster image use 15.1-b @rack3",
		Args:    cobra.MinimumNArgs(2),
		ValidArgsFunction: func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return completeImages(command, args, typed)
			}
			return completeNodes(command, args, typed)
		},
		RunE: func(command *cobra.Command, args []string) error {
			set := strings.Join(args[1:], " ")
			if err := overrideUpgrade(command, set, func() error { return image.Use(siteDir(), args[0], set) }); err != nil {
				return err
			}
			return noteNextBoot(args[1:])
		},
	}
}

// overrideUpgrade runs an edit of the images of set, unless an upgrade has those nodes and the command lacks --force.
func overrideUpgrade(command *cobra.Command, set string, edit func() error) error {
	return upgrade.Override(command.Context(), siteDir(), set, forces(command), note, edit)
}

func imageRollbackCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "rollback SET...",
		Short:             "Set nodes back to the image that they had before",
		Long:              "Set nodes back to the image that they had before. Nodes of an unfinished upgrade are refused; --force takes them out of it.",
		Args:              needsNodes,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			set := strings.Join(sets, " ")
			if err := overrideUpgrade(command, set, func() error { return image.Rollback(siteDir(), set) }); err != nil {
				return err
			}
			return noteNextBoot(sets)
		},
	}
}

// guardingUpgrade makes `node set SET image=...` respect an unfinished upgrade.
func guardingUpgrade(command *cobra.Command) *cobra.Command {
	set := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		setsImage := slices.ContainsFunc(args[1:], func(pair string) bool {
			key, _, _ := strings.Cut(pair, "=")
			return strings.EqualFold(racks.ColumnName(key), "image")
		})
		if !setsImage {
			return set(command, args)
		}
		return overrideUpgrade(command, args[0], func() error { return set(command, args) })
	}
	return command
}

func noteNextBoot(sets []string) error {
	_, nodes, err := loadNodes(sets)
	byImage := map[string][]*racks.Node{}
	for _, node := range nodes {
		byImage[node.Image] = append(byImage[node.Image], node)
	}
	for _, name := range racks.SortedKeys(byImage) {
		note("%s will boot %s next", racks.Fold(byImage[name]), name)
	}
	return err
}
