package main

import (
	"errors"
	"syscall"

	"github.com/spf13/cobra"

	"muster/lab"
	"muster/racks"
)

func init() { register(labCommand) }

func labCommand() *cobra.Command {
	command := parent("lab", "Run a whole trial cluster on this Linux machine",
		labUpCommand(), labExecCommand(), labPlugCommand(), labWaitCommand(), labWireCommand(), labHangCommand(), labDownCommand())
	command.Long = "Run a whole trial cluster on this Linux machine, as root. Its files are in $MUSTER_LAB, else /var/lib/muster-lab."
	return command
}

func labExecCommand() *cobra.Command {
	var user string
	command := &cobra.Command{
		Use:     "exec [--user USER] -- COMMAND...",
		Short:   "Run a command on the lab's head",
		Example: "  muster lab exec --user demo -- qsub -b y hostname",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, argv []string) error {
			entry := lab.Default().OnHead(command.Context(), user, argv...)
			if entry.Err != nil {
				return entry.Err
			}
			return syscall.Exec(entry.Path, entry.Args, entry.Env)
		},
	}
	command.Flags().StringVar(&user, "user", "root", "the user to run it as; the lab has demo")
	command.Flags().SetInterspersed(false)
	return command
}

func labPlugCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "plug MAC...",
		Short: "Add blank machines to the lab and power them on",
		Long:  "Add blank machines to the lab and power them on. Each boots once `muster node add` has its MAC.",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, macs []string) error {
			var faults []error
			for _, text := range macs {
				mac, err := racks.ParseMAC(text)
				if err == nil {
					err = lab.Default().Plug(command.Context(), mac)
				}
				faults = append(faults, err)
			}
			return errors.Join(faults...)
		},
	}
}

func labWaitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "wait [SET...]",
		Short: "Wait until the lab's nodes are ready",
		RunE: func(command *cobra.Command, sets []string) error {
			return lab.Default().AwaitNodes(command.Context(), sets...)
		},
	}
}

func labDownCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "down",
		Short: "End the lab and delete its files",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return lab.Default().Down(command.Context()) },
	}
}
