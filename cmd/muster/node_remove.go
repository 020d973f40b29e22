package main

import (
	"github.com/spf13/cobra"
)

func nodeRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "remove SET...",
		Short:             "Take nodes out of the site",
		Long:              "Take nodes out of the site. A node that runs a job, or a large part of the site, is refused unless forced; --force ends the jobs.",
		Example:           "  muster node remove 'r03n[07-08]'",
		Args:              needsNodes,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			return editorFor(command).RemoveNodes(command.Context(), sets)
		},
	}
}
