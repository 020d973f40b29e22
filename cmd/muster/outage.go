package main

import (
	"time"

	"github.com/spf13/cobra"

	"muster/internal/ops/boot"
	"muster/internal/ops/outage"
	"muster/racks"
)

func init() { register(outageCommand) }

func outageCommand() *cobra.Command {
	return parent("outage", "Shut the whole cluster down in order, and bring it back", outageStartCommand(), outageEndCommand())
}

func outageStartCommand() *cobra.Command {
	var grace time.Duration
	var force bool
	command := &cobra.Command{
		Use:   "start",
		Short: "Drain and shut down every node, and stop Nagios and qmaster",
		Long: `Drain every node and wait for jobs to end. Then stop Nagios, shut the nodes down, cut their power
and stop qmaster. Waiting jobs are kept. The head stays up, and is safe to shut down.`,
		Example: "  muster outage start --grace 2h --force",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			ctx, stop := interruptible(command)
			defer stop()
			options := boot.DefaultOptions(site)
			options.Say = note
			results, err := outage.Start(ctx, options, grace, force)
			if err = reportBoots(results, "off", err); err == nil {
				note("the head can be shut down now; `muster outage end` brings the cluster back")
			}
			return err
		},
	}
	command.Flags().DurationVar(&grace, "grace", 0, "how long to wait for running jobs")
	command.Flags().BoolVar(&force, "force", false, "go on even if jobs are still running after that")
	return command
}

func outageEndCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "end",
		Short: "Start the head's daemons, boot the nodes that were on, and let jobs run",
		Args:  cobra.NoArgs,
	}
	flags := addBootFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		site, err := racks.Load(siteDir())
		if err != nil {
			return err
		}
		options, err := flags.options(site)
		if err != nil {
			return err
		}
		ctx, stop := interruptible(command)
		defer stop()
		results, err := outage.End(ctx, options)
		return reportBoots(results, "up", err)
	}
	return command
}
