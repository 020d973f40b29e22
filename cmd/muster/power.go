package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/ops/boot"
	"muster/internal/ops/drain"
	"muster/racks"
	"muster/racks/nodeset"
)

func init() { register(powerCommand) }

func powerCommand() *cobra.Command {
	return parent("power", "Switch nodes over IPMI, Redfish or power controllers",
		switchCommand("on", "Power nodes on, a few of each circuit at a time", boot.On),
		switchCommand("off", "Cut the power of nodes, which then raise no alarms", boot.Off),
		switchCommand("cycle", "Cut the power of nodes and start them again", boot.Cycle),
		powerStatusCommand(), powerPXECommand(), powerIdentifyCommand(), powerRecheckCommand(), powerPasswordCommand(), powerSavedCommand())
}

// bootFlags are the flags of a command that waits for boots.
type bootFlags struct {
	command *cobra.Command
	timeout time.Duration
	retries int
}

func addBootFlags(command *cobra.Command) *bootFlags {
	flags := &bootFlags{command: command}
	command.Flags().DurationVar(&flags.timeout, "timeout", 0, "how long a node may spend in one stage of its boot (default power.boot_timeout)")
	command.Flags().IntVar(&flags.retries, "retries", 0, "how often to cycle a node that hangs (default power.retries)")
	return flags
}

func (f *bootFlags) options(site *racks.Site) (boot.Options, error) {
	options := boot.DefaultOptions(site)
	options.Say = note
	if f.command.Flags().Changed("timeout") {
		options.Timeout = f.timeout
	}
	if f.command.Flags().Changed("retries") {
		options.Retries = f.retries
	}
	if options.Timeout < time.Second || options.Retries < 0 {
		return options, usagef("--timeout must be at least 1s, and --retries at least 0")
	}
	return options, nil
}

// interruptible lets a command that holds nodes out of service tidy up after Ctrl-C or a lost terminal.
func interruptible(command *cobra.Command) (context.Context, context.CancelFunc) {
	ending := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		ending = append(ending, syscall.SIGHUP)
	}
	return signal.NotifyContext(command.Context(), ending...)
}

func switchCommand(verb, short string, act boot.Action) *cobra.Command {
	var wait, force, outlets, pxe bool
	var firmware racks.Firmware
	var reason string
	command := &cobra.Command{Use: verb + " SET...", Short: short, Args: needsNodes, ValidArgsFunction: completeNodes}
	command.Flags().BoolVar(&outlets, "outlets", false, "use the outlets even of nodes that have a BMC")
	flags, outcome := &bootFlags{command: command}, "off"
	if verb != "off" {
		flags, outcome = addBootFlags(command), "on"
		command.Flags().BoolVar(&wait, "wait", false, "follow each node through DHCP, loader, ssh and execd, and cycle those that hang")
		command.Flags().BoolVar(&pxe, "pxe", false, "have the BMCs put the network first for this boot")
		addFirmwareFlag(command, &firmware)
	} else {
		command.Flags().StringVarP(&reason, "reason", "r", "", "why, in one line")
	}
	if verb != "on" {
		command.Flags().BoolVar(&force, "force", false, "do it even to nodes that are running jobs")
	}
	command.RunE = func(command *cobra.Command, sets []string) error {
		if err := drain.CheckReason(reason); err != nil && reason != "" {
			return usageError{err}
		}
		if pxe && outlets {
			return usagef("--pxe needs the BMCs, which --outlets bypasses")
		} else if firmware != "" && !pxe {
			return usagef("--firmware goes with --pxe")
		}
		site, nodes, err := loadNodes(sets)
		if err != nil {
			return err
		}
		options, err := flags.options(site)
		if err != nil {
			return err
		}
		options.Wait, options.Outlets, options.Reason = wait, outlets, reason
		options.PXE, options.Firmware = pxe, cmp.Or(firmware, site.Power.Firmware)
		if wait {
			outcome = "up"
		} else {
			options.Say = nil
		}
		ctx, stop := interruptible(command)
		defer stop()
		results, err := act.Run(ctx, nodes, options, force || verb == "on")
		return reportBoots(results, outcome, err)
	}
	return command
}

// reportBoots prints the nodes that succeeded, and ends by naming each of the others.
func reportBoots(results []boot.Result, outcome string, err error) error {
	var succeeded []string
	for _, result := range results {
		if result.Err == nil {
			succeeded = append(succeeded, result.Node)
		}
	}
	if len(succeeded) > 0 {
		fmt.Printf("%s: %s\n", nodeset.Fold(succeeded), outcome)
	}
	for _, line := range boot.Failures(results) {
		note("%s", line)
	}
	if err == nil && len(succeeded) < len(results) {
		return exitStatus(exitFailed)
	}
	return err
}
