package main

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"muster/racks"
	"muster/services"
	"muster/services/bacula"
)

func init() { register(backupCommand) }

func backupCommand() *cobra.Command {
	return parent("backup", "Run, list, verify and restore Bacula's backups",
		backupRunCommand(), backupListCommand(), backupRestoreCommand(), backupVerifyCommand(),
		backupRebuildCommand(), backupCheckCommand(), backupLabelCommand())
}

// withDirector makes a command's RunE of a function that needs the site's Bacula.
func withDirector(run func(*cobra.Command, *bacula.Director, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		site, err := racks.Load(siteDir())
		if err != nil {
			return err
		}
		director, err := bacula.Connect(site, services.Data(site), note)
		if err != nil {
			return err
		}
		return run(command, director, args)
	}
}

func printRuns(runs []bacula.Run, asJSON bool) error {
	if asJSON {
		return printJSON(runs)
	}
	rows := [][]string{{"ID", "JOB", "LEVEL", "STARTED", "FILES", "BYTES", "STATUS"}}
	for _, run := range runs {
		started := ""
		if !run.Start.IsZero() {
			started = run.Start.Format(time.DateTime)
		}
		rows = append(rows, []string{strconv.Itoa(run.ID), run.Job, run.Level, started, fmt.Sprint(run.Files), fmt.Sprint(run.Bytes), run.Status})
	}
	return printTable(rows)
}

func backupRunCommand() *cobra.Command {
	var full, asJSON bool
	command := &cobra.Command{
		Use:   "run",
		Short: "Back up the homes, the images and the head now",
		Args:  cobra.NoArgs,
		RunE: withDirector(func(command *cobra.Command, director *bacula.Director, _ []string) error {
			runs, err := director.Backup(command.Context(), full)
			if len(runs) == 0 {
				return err
			}
			return errors.Join(printRuns(runs, asJSON), err)
		}),
	}
	command.Flags().BoolVar(&full, "full", false, "save everything, not only what has changed")
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each job")
	return command
}

func backupListCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List the backups, oldest first",
		Args:  cobra.NoArgs,
		RunE: withDirector(func(command *cobra.Command, director *bacula.Director, _ []string) error {
			runs, err := director.List(command.Context())
			if err != nil {
				return err
			}
			return printRuns(runs, asJSON)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each backup")
	return command
}

func backupVerifyCommand() *cobra.Command {
	var count uint16
	command := &cobra.Command{
		Use:   "verify",
		Short: "Restore a sample of files and compare it with the originals",
		Long:  "Restore a sample of files and compare it with the originals. It also fails if a job's last run failed, or its backup is stale.",
		Args:  cobra.NoArgs,
		RunE: withDirector(func(command *cobra.Command, director *bacula.Director, _ []string) error {
			if count == 0 {
				return usagef("--files must be at least 1")
			}
			agreed, err := director.Verify(command.Context(), int(count))
			if err != nil {
				return err
			}
			return printLines([]string{fmt.Sprintf("%d restored files agree with their originals", agreed)})
		}),
	}
	command.Flags().Uint16Var(&count, "files", 50, "the number `N` of files to sample from each job")
	return command
}

func backupCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Fail if a backup is stale; Nagios runs this",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			age, err := bacula.Age(site)
			if err != nil {
				return err
			}
			return printLines([]string{fmt.Sprintf("every job has succeeded within %d hours", int(age.Hours())+1)})
		},
	}
}

func backupLabelCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "label",
		Short: "Label the changer's blank tapes by their barcodes",
		Args:  cobra.NoArgs,
		RunE: withDirector(func(command *cobra.Command, director *bacula.Director, _ []string) error {
			tapes, err := director.Label(command.Context())
			return errors.Join(printLines(tapes), err)
		}),
	}
}
