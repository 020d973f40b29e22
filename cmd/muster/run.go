package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"muster/internal/fanout"
)

func init() { register(runCommand) }

func runCommand() *cobra.Command {
	var ssh sshFlags
	var line string
	command := &cobra.Command{
		Use:   "run -c COMMAND SET...",
		Short: "Run a shell command on nodes",
		Long: `Run a command on many nodes at once over SSH, and print each line as "node: line".
The nodes that failed, timed out or could not be reached are named at the end.
A time limit or Ctrl-C sends SIGTERM to what the command started, except daemons, and to nothing else.`,
		Example:           "  muster run -c uptime @rack3\n  muster run -b -t 10 -c 'uname -r' @all",
		Args:              needsNodes,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			if strings.TrimSpace(line) == "" {
				return usagef("give the command with -c")
			}
			return ssh.fanOut(command.Context(), sets,
				func(ctx context.Context, targets []fanout.Target, options fanout.Options, sink fanout.Sink) ([]fanout.Result, error) {
					return fanout.Run(ctx, targets, line, options, sink)
				})
		},
	}
	command.Flags().StringVarP(&line, "command", "c", "", "the command, for the node's shell")
	command.Flags().BoolVarP(&ssh.gather, "gather", "b", false, "print each distinct output once, under its nodes")
	ssh.addTo(command)
	command.MarkFlagsMutuallyExclusive("gather", "json")
	return command
}
