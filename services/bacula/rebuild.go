package bacula

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/command"
	"muster/internal/platform"
	"muster/internal/service"
	"muster/internal/state"
	"muster/racks"
)

// Preview extracts the head's backup aside, and loads the site that it has in siteDir.
// That shows the backup to be readable, and right for this head, before anything is changed.
func (v *OfflineVolumes) Preview(ctx context.Context, siteDir string) (*racks.Site, error) {
	aside := filepath.Join(v.Work, "head")
	if err := os.Mkdir(aside, 0o700); err != nil {
		return nil, err
	}
	if err := v.ExtractHead(ctx, aside); err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(aside, siteDir, racks.SettingsFile)); err != nil {
		return nil, fmt.Errorf("the backup has no site in %s: name the directory that it was in with --site", siteDir)
	}
	site, err := racks.Load(filepath.Join(aside, siteDir))
	if err != nil {
		return nil, err
	}
	site.Dir = siteDir
	if err := site.OpenState(); err != nil {
		return nil, err
	}
	if _, err := state.Open(filepath.Join(aside, site.State.Dir), ""); err != nil {
		return nil, fmt.Errorf("in the backup, %w", err)
	}
	if v.Tape == "" && !state.SameFile(site.Backup.Volumes, v.Source) {
		return nil, fmt.Errorf("the site keeps its volumes in %s: mount or move them there", site.Backup.Volumes)
	}
	extracted := placesOf(site)
	extracted.Dump = shellescape.Quote(filepath.Join(aside, extracted.Dump))
	return site, settings{Site: site, places: extracted}.runCatalogScript(ctx, "check")
}

// Install puts the site, its state, the daemons' data and the catalog in place. It leaves their daemons stopped.
func (v *OfflineVolumes) Install(ctx context.Context, site *racks.Site, data []service.Data) error {
	system := site.Platform
	daemons := []string{system.BaculaName(system.BaculaDirector), system.BaculaName(system.BaculaStorage), system.BaculaName(system.BaculaClient)}
	var spools []string
	for _, kept := range data {
		daemons, spools = append(daemons, kept.Daemon.Name), append(spools, kept.Dirs...)
	}
	for _, daemon := range daemons {
		if err := stopDaemon(ctx, system, daemon); err != nil {
			return err
		}
	}
	// Two spools must not mix. One that is here, such as a new package makes, is kept aside.
	suffix := ".before-" + time.Now().Format("20060102-150405")
	for _, spool := range spools {
		if err := os.Rename(spool, spool+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := v.ExtractHead(ctx, "/"); err != nil {
		return err
	}
	if err := site.OpenState(); err != nil { // the backup says where its secrets are
		return err
	}
	if err := giveToDaemons(ctx, site, data); err != nil {
		return err
	}
	return settings{Site: site, places: placesOf(site)}.catalog(ctx, "load")
}

// stopLimit is for FreeBSD's rc scripts, which wait forever for a hung daemon to end.
const stopLimit = 14 * time.Second

func stopDaemon(ctx context.Context, system platform.Platform, daemon string) error {
	if _, err := command.Run(ctx, system.Control("status", daemon)...); err != nil {
		return nil // it is not running
	}
	ctx, cancel := context.WithTimeout(ctx, stopLimit)
	defer cancel()
	if _, err := command.Run(ctx, system.Control("stop", daemon)...); err != nil {
		return fmt.Errorf("%s did not stop: %w", daemon, err)
	}
	return nil
}

// giveToDaemons sets the owner of the daemons' files: a new system may have given their accounts other numbers.
func giveToDaemons(ctx context.Context, site *racks.Site, data []service.Data) error {
	at := placesOf(site)
	for _, kept := range append(slices.Clone(data), service.Data{Owner: account, Dirs: []string{at.Dump, at.Stamps, site.Backup.Volumes}}) {
		for _, tree := range kept.Dirs {
			if tree == "" {
				continue
			}
			if _, err := command.Run(ctx, "chown", "-RH", kept.Owner+":"+kept.Owner, tree); err != nil {
				return err
			}
		}
	}
	return nil
}

// RestoreRest brings back, in place, what the head's own backup leaves to the other jobs.
func (d *Director) RestoreRest(ctx context.Context) error {
	return d.watch(ctx, d.restoreRest, storage, client)
}

func (d *Director) restoreRest(ctx context.Context) error {
	var faults []error
	for _, job := range d.jobs {
		if job.Name == HeadJob {
			continue
		}
		d.say("restoring %s", strings.Join(job.Roots, " "))
		missing, err := d.restore(ctx, job, job.Roots, "/", time.Time{})
		faults = append(faults, err)
		if len(missing) > 0 {
			faults = append(faults, fmt.Errorf("the backup does not have %s", strings.Join(missing, ", ")))
		}
	}
	return errors.Join(faults...)
}
