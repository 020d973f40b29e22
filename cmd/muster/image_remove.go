package main

import (
	"github.com/spf13/cobra"
)

func imageRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "remove NAME",
		Short:             "Delete an image that no node runs or is set to boot",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeImages,
		RunE: func(command *cobra.Command, args []string) error {
			return editorFor(command).RemoveImage(command.Context(), args[0])
		},
	}
}
