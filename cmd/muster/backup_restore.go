package main

import (
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/ops/rebuild"
	"muster/services/bacula"
)

func backupRestoreCommand() *cobra.Command {
	var dest string
	var before time.Time
	command := &cobra.Command{
		Use:   "restore PATH... --to DIR",
		Short: "Bring back files and directories",
		Long: `Bring back files and directories as they were at the last backup. They appear under DIR with
their whole paths, so --to / puts them back in place, over what is there. They keep their owners, modes,
times, links, ACLs and extended attributes.`,
		Example: "  muster backup restore /home/ada/thesis --to /var/tmp/old --before 2026-03-01",
		Args:    cobra.MinimumNArgs(1),
		RunE: withDirector(func(command *cobra.Command, director *bacula.Director, args []string) (err error) {
			paths := append([]string{dest}, args...)
			for i, path := range paths {
				if path == "" {
					return usagef("a path is empty")
				}
				if paths[i], err = filepath.Abs(path); err != nil {
					return err
				}
			}
			if !before.IsZero() { // the flag reads a time as UTC
				before, _ = time.ParseInLocation(time.DateTime, before.Format(time.DateTime), time.Local)
			}
			if err = director.Restore(command.Context(), paths[1:], paths[0], before); err == nil {
				note("restored under %s", paths[0])
			}
			return err
		}),
	}
	command.Flags().StringVar(&dest, "to", "", "the directory `DIR` to restore under")
	command.Flags().TimeVar(&before, "before", time.Time{}, []string{time.DateTime, "2006-01-02 15:04", time.DateOnly}, "use the last backup before this local `TIME`, as in 2026-03-01 12:00")
	_ = command.MarkFlagRequired("to")
	return command
}

func backupRebuildCommand() *cobra.Command {
	options := rebuild.Options{Changes: os.Stderr, Say: note}
	command := &cobra.Command{
		Use:   "rebuild VOLUMES",
		Short: "Rebuild a head from its backup volumes alone",
		Long: `Bring back the site, its secrets, the scheduler's spool, Bacula's catalog, the homes and the images,
then apply. The machine needs the head's name, address and packages. VOLUMES is their directory, or a tape drive.`,
		Example: "  muster backup rebuild /backup",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			options.Dir, options.Volumes = siteDir(), args[0]
			return rebuild.Head(command.Context(), options)
		},
	}
	command.Flags().StringVar(&options.Tape, "tape", "", "the `LABEL` of the last tape written, which is in the drive")
	command.Flags().BoolVar(&options.Force, "force", false, "overwrite an existing site, such as an interrupted rebuild leaves")
	return command
}
