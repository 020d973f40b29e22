package main

import (
	"github.com/spf13/cobra"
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
			return editorFor(command).UseImage(command.Context(), args[0], args[1:])
		},
	}
}

func imageRollbackCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "rollback SET...",
		Short:             "Set nodes back to the image that they had before",
		Long:              "Set nodes back to the image that they had before. Nodes of an unfinished upgrade are refused; --force takes them out of it.",
		Args:              needsNodes,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			return editorFor(command).RollbackImage(command.Context(), sets)
		},
	}
}
