package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/ops/auto"
	"muster/internal/ops/drain"
	"muster/internal/state/rounds"
	"muster/racks"
)

func init() { register(autoCommand) }

func autoCommand() *cobra.Command {
	return parent("auto", "Run, pause and check what muster does unattended",
		autoStatusCommand(), autoRunCommand(), autoPauseCommand(), autoResumeCommand())
}

func autoRunCommand() *cobra.Command {
	var dryRun, unlessPaused bool
	var every time.Duration
	command := &cobra.Command{
		Use:   "run",
		Short: "Make one round of the automatic steps",
		Long:  "Make one round of the automatic steps that the site has on, and print a line for each act. cron runs this every minute.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if every < 0 {
				return usagef("--every %s is negative", every)
			}
			ctx := command.Context()
			if every == 0 {
				return runRound(ctx, dryRun, unlessPaused)
			}
			for ticks := time.Tick(every); ctx.Err() == nil; {
				if err := runRound(ctx, dryRun, unlessPaused); err != nil && ctx.Err() == nil {
					note("muster: %v", err)
				}
				select {
				case <-ctx.Done():
				case <-ticks:
				}
			}
			return nil
		},
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "say what the round would do, and change nothing")
	command.Flags().BoolVar(&unlessPaused, "unless-paused", false, "do nothing during a pause or another round")
	command.Flags().DurationVar(&every, "every", 0, "go on until interrupted, with a round this often")
	return command
}

func runRound(ctx context.Context, dryRun, unlessPaused bool) error {
	site, err := loadOnHead()
	if err != nil {
		return err
	}
	if unlessPaused {
		if pause, err := rounds.ReadPause(site); pause != nil || err != nil {
			return err
		}
	}
	err = auto.Run(ctx, site, dryRun, func(line string) { _ = printLines(blankControls([]string{line})) })
	if unlessPaused && errors.Is(err, auto.ErrRunning) {
		return nil
	}
	return err
}

func autoStatusCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "status",
		Short: "Say whether the rounds run",
		Long: `Say when the last round ran, and what the automatic steps have left to you. Nagios runs this.
The exit status is 1 if the last round failed, or if none has run for 15 minutes and there is no pause.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			status, err := rounds.Read(site, time.Now())
			if err == nil && asJSON {
				err = printJSON(status)
			} else if err == nil {
				err = printLines(blankControls(append([]string{status.Summary}, status.Notices...)))
			}
			if err == nil && status.Failing {
				return exitStatus(exitFailed)
			}
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an object")
	return command
}

func autoPauseCommand() *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use:     "pause",
		Short:   "Stop cron's rounds until they are resumed",
		Example: "  muster auto pause --reason 'recabling rack 3'",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := drain.CheckReason(reason); err != nil {
				return usageError{err}
			}
			site, err := loadOnHead()
			if err != nil {
				return err
			}
			return auto.Pause(site, reason)
		},
	}
	command.Flags().StringVarP(&reason, "reason", "r", "no reason given", "why, in one line")
	return command
}

func autoResumeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "resume",
		Short: "End a pause",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			site, err := loadOnHead()
			if err != nil {
				return err
			}
			return site.State.AutoPause().Remove()
		},
	}
}
