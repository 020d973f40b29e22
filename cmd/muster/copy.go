package main

import (
	"context"

	"github.com/spf13/cobra"

	"muster/internal/fanout"
)

func init() { register(copyCommand) }

func copyCommand() *cobra.Command {
	ssh := sshFlags{gather: true}
	command := &cobra.Command{
		Use:   "copy SOURCE DEST SET...",
		Short: "Copy a file or directory to nodes",
		Long: `Copy SOURCE to DEST on each node, or into DEST if that is a directory. Modes are kept.
A node changes nothing until it has received everything, and then replaces each file whole.`,
		Example: "  muster copy input.dat /localscratch @rack3",
		Args:    cobra.MinimumNArgs(3),
		ValidArgsFunction: func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) < 2 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return completeNodes(command, args, typed)
		},
		RunE: func(command *cobra.Command, args []string) error {
			return ssh.fanOut(command.Context(), args[2:],
				func(ctx context.Context, targets []fanout.Target, options fanout.Options, sink fanout.Sink) ([]fanout.Result, error) {
					return fanout.Copy(ctx, targets, args[0], args[1], options, sink)
				})
		},
	}
	ssh.addTo(command)
	return command
}
