package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/ops/testjob"
	"muster/internal/ops/upgrade"
	"muster/racks"
	"muster/racks/nodeset"
)

func init() { register(upgradeCommand) }

func upgradeCommand() *cobra.Command {
	var options upgrade.Options
	var showStatus, asJSON, rollback bool
	command := &cobra.Command{
		Use:   "upgrade IMAGE SET...",
		Short: "Move running nodes to another image, and end no job",
		Long: `Boot a canary into IMAGE and run a job on it. Then drain the other nodes, a share at a time, and
reboot each as its jobs end. If the canary or too many nodes fail, all go back to the image that they had.
After an interruption, the same command goes on from where it stopped.`,
		Example: "  muster upgrade 15.1-b @all --keep 80%\n  muster upgrade --status",
		Args: func(command *cobra.Command, args []string) error {
			if showStatus || rollback {
				return cobra.NoArgs(command, args)
			} else if len(args) < 2 {
				return usagef("name the image and the nodes; @all is every one")
			}
			return nil
		},
		ValidArgsFunction: imageUseCommand().ValidArgsFunction,
	}
	flags, bootFlags := command.Flags(), addBootFlags(command)
	flags.Func("keep", fmt.Sprintf("the `percent` of the cluster's nodes that stays in service (default %d)", upgrade.DefaultKeep), wholeNumber(&options.Keep, 100, "%"))
	flags.Func("max-failures", "roll back when more than this `number` of nodes fail (default a tenth, at least 1)", wholeNumber(&options.MaxFailures, racks.MaxNodes, ""))
	flags.StringVar(&options.Canary, "canary", "", "the node to try first (default an idle one)")
	flags.StringVar(&options.Job, "job", testjob.DefaultScript, "the sh script that must succeed on the canary")
	flags.DurationVar(&options.JobTimeout, "job-timeout", 5*time.Minute, "how long that job may take")
	flags.BoolVar(&showStatus, "status", false, "show the present or last upgrade")
	flags.BoolVar(&rollback, "rollback", false, "undo an unfinished upgrade")
	flags.BoolVar(&asJSON, "json", false, "print the upgrade's state as JSON")
	command.MarkFlagsMutuallyExclusive("status", "rollback")
	command.RunE = func(command *cobra.Command, args []string) error {
		site, err := racks.Load(siteDir())
		if err != nil {
			return err
		}
		if options.Boot, err = bootFlags.options(site); err != nil {
			return err
		} else if options.JobTimeout <= 0 {
			return usagef("--job-timeout must be more than 0")
		}
		ctx, stop := interruptible(command)
		defer stop()
		var progress *upgrade.Progress
		switch {
		case showStatus:
			progress, err = upgrade.Read(site)
		case rollback:
			progress, err = upgrade.Rollback(ctx, options)
		default:
			progress, err = upgrade.Run(ctx, args[0], strings.Join(args[1:], " "), options)
		}
		if err != nil {
			return err
		}
		if err := printUpgrade(progress, asJSON); err != nil || showStatus {
			return err
		}
		if !progress.Succeeded(rollback) {
			return exitStatus(exitFailed)
		}
		return nil
	}
	return command
}

// wholeNumber reads a flag that stays nil unless it is given.
func wholeNumber(into **int, most int, unit string) func(string) error {
	return func(text string) error {
		number, err := strconv.Atoi(strings.TrimSuffix(text, unit))
		*into = &number
		if err != nil || number < 0 || number > most {
			return errors.New("not a whole number from 0 to " + strconv.Itoa(most))
		}
		return nil
	}
}

func printUpgrade(progress *upgrade.Progress, asJSON bool) error {
	if asJSON {
		return printJSON(progress)
	} else if progress == nil {
		note("there has been no upgrade")
		return nil
	}
	lines := []string{progress.Summary()}
	if progress.Reason != "" {
		lines = append(lines, "because "+progress.Reason)
	}
	for _, state := range upgrade.States {
		if nodes := progress.In(state); len(nodes) > 0 {
			lines = append(lines, fmt.Sprintf("%s: %s", nodeset.Fold(upgrade.Names(nodes)), progress.Word(state)))
		}
	}
	for _, node := range progress.Failed() {
		lines = append(lines, fmt.Sprintf("%s failed: %s", node.Name, node.Failure))
	}
	if !progress.Ended() && !progress.Running {
		lines = append(lines, fmt.Sprintf("stopped; `muster upgrade %s '%s'` takes it up", progress.Image, progress.Set))
	}
	return printLines(lines)
}
