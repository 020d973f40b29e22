package main

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"muster/lab"
)

func labUpCommand() *cobra.Command {
	options := lab.Options{Progress: os.Stderr}
	command := &cobra.Command{
		Use:   "up",
		Short: "Make a head and nodes of 2 slots, and wait until they are ready",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			if options.Binary, err = os.Executable(); err != nil {
				return err
			}
			started := time.Now()
			if err := lab.Default().Up(ctx, options); err != nil {
				return err
			}
			note("lab: ready in %.0f s; try: muster lab exec -- muster status", time.Since(started).Seconds())
			return nil
		},
	}
	command.Flags().IntVar(&options.Nodes, "nodes", 2, "the number of nodes")
	return command
}
