package main

import (
	"github.com/spf13/cobra"

	"muster/lab"
)

func labWireCommand() *cobra.Command {
	var outlets bool
	command := &cobra.Command{
		Use:   "wire [SET...]",
		Short: "Give the lab's nodes BMCs, or plug them into a power controller",
		RunE: func(command *cobra.Command, sets []string) error {
			return lab.Default().Wire(command.Context(), outlets, sets...)
		},
	}
	command.Flags().BoolVar(&outlets, "outlets", false, "use a power controller in place of a BMC")
	return command
}

func labHangCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "hang SET [STAGE...]",
		Short:   "Make the next boots of the lab's nodes hang",
		Long:    "Make the next boots of the lab's nodes hang, one for each STAGE: after power, dhcp, loader or ssh. With no STAGE, none hangs.",
		Example: "  muster lab hang r01n02 loader dhcp",
		Args:    needsNodes,
		RunE: func(command *cobra.Command, args []string) error {
			return lab.Default().Hang(command.Context(), args[0], args[1:]...)
		},
	}
}
