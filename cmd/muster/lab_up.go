package main

import (
	"os"
	"os/signal"
	"path/filepath"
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
			if cache, err := os.UserCacheDir(); err == nil && options.FreeBSD.Packages == "" {
				options.FreeBSD.Packages = filepath.Join(cache, "muster", "packages")
			}
			if options.Wired = lab.CanWire() == nil; !options.Wired {
				note("lab: the nodes get no BMCs: %v", lab.CanWire())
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
	command.Flags().IntVar(&options.ExtraCards, "extra-cards", 0, "more network cards for each machine, on a second switch")
	freeBSD := &options.FreeBSD
	command.Flags().StringVar(&freeBSD.Sets, "freebsd", "", "boot real FreeBSD nodes under QEMU, from this directory of release sets")
	command.Flags().StringVar(&freeBSD.HeadBinary, "freebsd-head", "", "run the head under QEMU too, with this FreeBSD build of muster")
	command.Flags().StringVar(&freeBSD.Packages, "packages", "", "the .pkg files for their image (default ~/.cache/muster/packages)")
	command.Flags().IntVar(&freeBSD.MemoryMB, "memory", 0, "each FreeBSD node's memory in MB (default 4608 for the first, 1024 for others)")
	command.Flags().IntVar(&freeBSD.CPUs, "cpus", 1, "each FreeBSD node's processors")
	command.Flags().StringVar(&freeBSD.Firmware, "firmware", "", "bios or uefi for every FreeBSD node (default UEFI for odd nodes, BIOS for even)")
	return command
}
