package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"muster/racks"
)

// version is also in packages/release/port/Makefile.
const version = "0.1.0"

func init() { register(versionCommand) }

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Printf("muster %s (site format %d, %s/%s)\n", version, racks.Format, runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
