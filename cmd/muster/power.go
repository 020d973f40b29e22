package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/ops/boot"
	"muster/racks"
	"muster/racks/nodeset"
)

func init() { register(powerCommand) }

func powerCommand() *cobra.Command {
	return parent("power", "Switch nodes over IPMI, Redfish or power controllers",
		switchCommand("on", "Power nodes on, staggered by rack", boot.On),
		switchCommand("off", "Cut the power of nodes", boot.Off),
		switchCommand("cycle", "Cut the power of nodes and start them again", boot.Cycle),
		powerStatusCommand(), powerPasswordCommand())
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
	if options.Say = note; f.command.Flags().Changed("timeout") {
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

func switchCommand(verb, short string, act func(context.Context, []*racks.Node, boot.Options) []boot.Result) *cobra.Command {
	var wait, force, outlets bool
	command := &cobra.Command{Use: verb + " SET...", Short: short, Args: needsNodes, ValidArgsFunction: completeNodes}
	command.Flags().BoolVar(&outlets, "outlets", false, "use the outlets even of nodes that have a BMC")
	flags, outcome := &bootFlags{command: command}, "off"
	if verb != "off" {
		flags, outcome = addBootFlags(command), "on"
		command.Flags().BoolVar(&wait, "wait", false, "follow each node through DHCP, loader, ssh and execd, and cycle those that hang")
	}
	if verb != "on" {
		command.Flags().BoolVar(&force, "force", false, "do it even to nodes that are running jobs")
	}
	command.RunE = func(command *cobra.Command, sets []string) error {
		site, nodes, err := loadNodes(sets)
		if err != nil {
			return err
		}
		options, err := flags.options(site)
		if err != nil {
			return err
		}
		if options.Wait, options.Outlets = wait, outlets; wait {
			outcome = "up"
		} else {
			options.Say = nil
		}
		if err := options.Check(nodes); err != nil {
			return fmt.Errorf("%w; nothing was switched", err)
		}
		ctx, stop := interruptible(command)
		defer stop()
		if force || verb == "on" {
			return reportBoots(act(ctx, nodes, options), outcome, nil)
		}
		var results []boot.Result
		refusal, err := boot.WhileIdle(ctx, site, nodes, func() { results = act(ctx, nodes, options) })
		if refusal != nil {
			return fmt.Errorf("%w; nothing was switched: `muster drain` lets jobs end, and --force goes ahead", refusal)
		}
		return reportBoots(results, outcome, err)
	}
	return command
}

// reportBoots prints the nodes that did well, and ends by naming each of the others.
func reportBoots(results []boot.Result, outcome string, err error) error {
	var well []string
	for _, result := range results {
		if result.Err == nil {
			well = append(well, result.Node)
		}
	}
	if len(well) > 0 {
		fmt.Printf("%s: %s\n", nodeset.Fold(well), outcome)
	}
	for _, line := range boot.Failures(results) {
		note("%s", line)
	}
	if err == nil && len(well) < len(results) {
		return exitStatus(exitFailed)
	}
	return err
}
