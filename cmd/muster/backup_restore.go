package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/ops/apply"
	"muster/racks"
	"muster/services"
	"muster/services/accounts"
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
	var tape string
	var force bool
	command := &cobra.Command{
		Use:   "rebuild VOLUMES",
		Short: "Rebuild a head from its backup volumes alone",
		Long: `Bring back the site, its secrets, the scheduler's spool, Bacula's catalog, the homes and the images,
then apply. The machine needs the head's name, address and packages. VOLUMES is their directory, or a tape drive.`,
		Example: "  muster backup rebuild /backup",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			dir, dirErr := filepath.Abs(siteDir())
			source, sourceErr := filepath.Abs(args[0])
			if _, err := os.Stat(filepath.Join(dir, racks.SettingsFile)); err == nil && !force {
				return fmt.Errorf("%s has a site already; --force overwrites it, the homes and the scheduler's jobs with the backup's", dir)
			}
			work, err := os.MkdirTemp("", "muster-rebuild")
			defer func() { _ = os.RemoveAll(work) }()
			if err := errors.Join(dirErr, sourceErr, err); err != nil {
				return err
			}
			return rebuildHead(command.Context(), &bacula.OfflineVolumes{Source: source, Tape: tape, Work: work}, dir, force)
		},
	}
	command.Flags().StringVar(&tape, "tape", "", "the `LABEL` of the last tape written, which is in the drive")
	command.Flags().BoolVar(&force, "force", false, "go on although there is a site, as after a rebuild that was cut short")
	return command
}

func rebuildHead(ctx context.Context, volumes *bacula.OfflineVolumes, dir string, force bool) error {
	name, err := volumes.FindHead(ctx, note)
	if err != nil {
		return err
	}
	site, err := volumes.Preview(ctx, dir)
	if err == nil {
		err = apply.CheckHead(site)
	}
	if err != nil {
		return err
	}
	note("restoring the site, its secrets, the scheduler and the catalog from %s", name)
	options := apply.Options{Force: force, Changes: os.Stderr}
	if err = volumes.Install(ctx, site, services.Data(site)); err == nil {
		err = apply.Only(ctx, site, options, bacula.ServiceNames...)
	}
	if err != nil {
		return fmt.Errorf("%w\nfix this, and rebuild again with --force", err)
	}
	director, err := bacula.Connect(site, services.Data(site), note)
	if err != nil {
		return err
	}
	// Lost homes are no reason to leave the cluster down.
	restoreErr := errors.Join(addAccounts(ctx, site), director.RestoreHeadAttributes(ctx, volumes), director.RestoreRest(ctx))
	if _, err = apply.Apply(ctx, dir, options); err == nil && restoreErr == nil {
		note("the head is rebuilt; reboot the nodes, whose NFS mounts are stale, and run `muster backup run`")
	}
	return errors.Join(restoreErr, err)
}

// addAccounts goes before the restore, since FreeBSD's ACLs are saved by name and cannot be set for an unknown one.
func addAccounts(ctx context.Context, site *racks.Site) error {
	if err := accounts.CheckUsers(ctx, site); err != nil {
		return err
	}
	made, err := accounts.MadeAccounts(site)
	if err != nil {
		return err
	}
	for _, name := range made {
		if _, wanted := site.Users[name]; !wanted {
			return nil // Sync would delete it; apply decides that
		}
	}
	// A home that exists gets no skeleton files, which its user may have deleted.
	for name, user := range site.Users {
		home := accounts.Home(name)
		if _, err := os.Lstat(home); err == nil {
			continue
		}
		if err := errors.Join(os.MkdirAll(home, 0o755), os.Chmod(home, 0o755), os.Chown(home, user.UID, user.UID)); err != nil {
			return err
		}
	}
	return accounts.Users(site).Sync(ctx, false, func(change string) { note("users: %s", change) })
}
