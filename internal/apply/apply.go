// Package apply makes the head match the site. It is the only code that changes a service.
package apply

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"muster/internal/access"
	"muster/racks"
	"muster/racks/secrets"
	"muster/racks/service"
)

// Options say how to apply.
type Options struct {
	DryRun bool
	// Changes gets a line for each change, and in a dry run each file's difference.
	Changes io.Writer
}

// run is one apply.
type run struct {
	Options
	site    *racks.Site
	mutex   sync.Mutex
	changed bool
}

// Apply brings every service into line with the site in dir, and says whether anything
// had to change. One that fails does not hold up the others; the error names each.
func Apply(ctx context.Context, dir string, options Options) (changed bool, err error) {
	site, err := racks.Load(dir)
	if err != nil {
		return false, err
	}
	if !options.DryRun {
		if err := CheckHead(site); err != nil {
			return false, err
		}
		unlock, err := lockState(site)
		if err != nil {
			return false, err
		}
		defer unlock()
		// The site may have changed while another apply held the lock.
		if site, err = racks.Load(dir); err != nil {
			return false, err
		}
	}
	for _, image := range site.ImagesInUse() {
		if err := site.CheckImage(image); err != nil {
			return false, err
		}
	}
	if err := access.CheckUsers(ctx, site); err != nil {
		return false, err
	}
	wanted, err := render(site, site, !options.DryRun)
	if err != nil {
		return false, err
	}

	r := &run{Options: options, site: site}
	faults := make([]error, len(wanted.daemons))
	for _, basic := range wanted.basics {
		faults = append(faults, r.converge(ctx, basic))
	}
	var group sync.WaitGroup
	for i, daemon := range wanted.daemons {
		group.Go(func() { faults[i] = r.converge(ctx, daemon) })
	}
	group.Wait()
	return r.changed, errors.Join(faults...)
}

// render plans for target with the secrets of site, which are the same but for the platform.
func render(site, target *racks.Site, keepSecrets bool) (plan, error) {
	if err := racks.CheckPath("the state folder (head.state)", target.State()); err != nil {
		return plan{}, err
	}
	keys, err := secrets.Open(site)
	if err != nil {
		return plan{}, err
	}
	wanted, err := planFor(target, keys)
	if err == nil && keepSecrets {
		err = keys.Save()
	}
	return wanted, err
}

func lockState(site *racks.Site) (unlock func(), err error) {
	if err := os.MkdirAll(site.State(), 0o755); err != nil {
		return nil, err
	}
	return racks.LockDir(site.State())
}

func (r *run) converge(ctx context.Context, wanted service.Service) error {
	report := func(change string) { r.say(wanted.Name + ": " + change + "\n") }
	err := r.updateFiles(ctx, wanted, report)
	if err == nil || errors.Is(err, errRejected) { // with its old files the daemon can still run
		err = errors.Join(err, r.updateDaemons(ctx, wanted, report))
	}
	if err == nil && wanted.Sync != nil {
		err = wanted.Sync(ctx, r.DryRun, report)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", wanted.Name, err)
	}
	return nil
}

func (r *run) say(text string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.changed = true
	_, _ = io.WriteString(r.Changes, text)
}
