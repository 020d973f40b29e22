// Package rebuild brings back a lost head from its backup volumes alone.
package rebuild

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"muster/internal/ops/apply"
	"muster/racks"
	"muster/services"
	"muster/services/accounts"
	"muster/services/bacula"
)

// Options say what to rebuild, and from where.
type Options struct {
	Dir     string // the site's, as on the lost head
	Volumes string // their directory, or a tape drive
	Tape    string // the label of the tape in the drive
	Force   bool   // overwrite a site that is there
	// Changes gets a line for each change that apply makes, and Say the progress.
	Changes io.Writer
	Say     func(format string, args ...any)
}

// Head restores the site, its state and secrets, the daemons' data, the homes and the images, and then applies.
func Head(ctx context.Context, o Options) error {
	dir, dirErr := filepath.Abs(o.Dir)
	source, sourceErr := filepath.Abs(o.Volumes)
	if _, err := os.Stat(filepath.Join(dir, racks.SettingsFile)); err == nil && !o.Force {
		return fmt.Errorf("%s has a site already; --force overwrites it, the homes and the scheduler's jobs with the backup's", dir)
	}
	work, err := os.MkdirTemp("", "muster-rebuild")
	defer func() { _ = os.RemoveAll(work) }()
	if err := errors.Join(dirErr, sourceErr, err); err != nil {
		return err
	}
	return o.restore(ctx, &bacula.OfflineVolumes{Source: source, Tape: o.Tape, Work: work}, dir)
}

func (o Options) restore(ctx context.Context, volumes *bacula.OfflineVolumes, dir string) error {
	name, err := volumes.FindHead(ctx, o.Say)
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
	o.Say("restoring the site, its secrets, the scheduler and the catalog from %s", name)
	options := apply.Options{Force: o.Force, Changes: o.Changes}
	if err = volumes.Install(ctx, site, services.Data(site)); err == nil {
		err = apply.Only(ctx, site, options, bacula.ServiceNames...)
	}
	if err != nil {
		return fmt.Errorf("%w\nfix this, and rebuild again with --force", err)
	}
	director, err := bacula.Connect(site, services.Data(site), o.Say)
	if err != nil {
		return err
	}
	// Lost homes are no reason to leave the cluster down.
	restoreErr := errors.Join(o.addAccounts(ctx, site), director.RestoreHeadAttributes(ctx, volumes), director.RestoreRest(ctx))
	if _, err = apply.Apply(ctx, dir, options); err == nil && restoreErr == nil {
		o.Say("the head is rebuilt; reboot the nodes, whose NFS mounts are stale, and run `muster backup run`")
	}
	return errors.Join(restoreErr, err)
}

// addAccounts goes before the restore, since FreeBSD's ACLs are saved by name and cannot be set for an unknown one.
func (o Options) addAccounts(ctx context.Context, site *racks.Site) error {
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
	if err := makeHomes(ctx, site); err != nil {
		return err
	}
	return accounts.SyncHead(ctx, site, func(change string) { o.Say("users: %s", change) })
}
