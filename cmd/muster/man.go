package main

import (
	"github.com/spf13/cobra"

	"muster/internal/manpage"
)

func init() { register(manCommand) }

func manCommand() *cobra.Command {
	return &cobra.Command{
		Use: "man DIR", Short: "Write a man page for each command", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return manpage.WriteAll(command.Root(), args[0]) },
	}
}
