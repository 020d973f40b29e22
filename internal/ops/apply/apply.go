// Package apply makes the head match the site. It is the only code that changes a service.
package apply

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"sync"

	"muster/internal/service"
	"muster/internal/state"
	"muster/internal/state/secrets"
	"muster/racks"
	"muster/services/accounts"
	sge "muster/sge-port"
)

// Options say how to apply.
type Options struct {
	DryRun bool
	// Force lets a destructive change through; see the package guard.
	Force bool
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
// had to change. One that fails does not hold up the others; the error is then a Failures.
func Apply(ctx context.Context, dir string, options Options) (changed bool, err error) {
	site, err := racks.Load(dir)
	if err != nil {
		return false, err
	}
	if !options.DryRun {
		if err := CheckHead(site); err != nil {
			return false, err
		}
		unlock, err := lockStateWatching(ctx, site)
		if err != nil {
			return false, err
		}
		defer unlock()
		// The site may have changed while another apply held the lock.
		if site, err = racks.Load(dir); err != nil {
			return false, err
		}
		if err := sge.CheckMunge(ctx, site); err != nil {
			return false, err
		}
	}
	for _, image := range site.ImagesInUse() {
		if err := site.CheckImage(image); err != nil {
			return false, err
		}
	}
	if err := accounts.CheckUsers(ctx, site); err != nil {
		return false, err
	}
	wanted, keys, err := render(site, site)
	if err != nil {
		return false, err
	}

	r := &run{Options: options, site: site}
	finish, refusal := r.admit(ctx, wanted)
	if options.DryRun { // it shows both the difference and the refusal
		failures := r.convergeAll(ctx, wanted)
		return r.changed, errors.Join(failures.orNil(), refusal)
	} else if refusal != nil {
		return r.changed, refusal
	}
	wanted = r.followMachines(ctx, wanted, keys)
	if err = keys.Save(); err == nil {
		err = keys.RecordInUse(site, len(wanted.unrendered) > 0)
	}
	if err != nil {
		return r.changed, errors.Join(err, finish())
	}
	failures := r.convergeAll(ctx, wanted)
	failures.add("guard", finish())
	return r.changed, failures.orNil()
}

func (r *run) convergeAll(ctx context.Context, wanted plan) Failures {
	failures := maps.Clone(wanted.unrendered)
	for _, basic := range append([]service.Service{modes(r.site, wanted)}, wanted.basics...) {
		failures.add(basic.Name, r.converge(ctx, basic))
	}
	faults := make([]error, len(wanted.daemons))
	var group sync.WaitGroup
	for i, daemon := range wanted.daemons {
		group.Go(func() { faults[i] = r.converge(ctx, daemon) })
	}
	group.Wait()
	for i, daemon := range wanted.daemons {
		failures.add(daemon.Name, faults[i])
	}
	return failures
}

// render plans for target with the secrets of site, which are the same but for the platform.
// The secrets that it makes are not saved yet.
func render(site, target *racks.Site) (plan, *secrets.Store, error) {
	if err := racks.CheckPath("the state directory (head.state)", target.State.Dir); err != nil {
		return plan{}, nil, err
	}
	keys, err := secrets.Open(site)
	if err != nil {
		return plan{}, nil, err
	}
	return planFor(target, keys), keys, nil
}

func lockState(site *racks.Site) (unlock func(), err error) {
	if err := os.MkdirAll(site.State.Dir, 0o755); err != nil {
		return nil, err
	}
	return state.LockDir(site.State.Dir)
}

func (r *run) converge(ctx context.Context, wanted service.Service) error {
	report := r.reporter(wanted.Name)
	whole, errFiles := r.updateFiles(ctx, wanted, report)
	var err error
	if whole { // a daemon can run with its old files or its new ones, but not with a mixture
		err = r.updateDaemons(ctx, wanted, report)
	}
	if err == nil && wanted.Sync != nil {
		err = wanted.Sync(ctx, r.DryRun, report)
	}
	return errors.Join(errFiles, err)
}

func (r *run) reporter(name string) func(change string) {
	return func(change string) { r.say(name + ": " + change + "\n") }
}

func (r *run) say(text string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.changed = true
	_, _ = io.WriteString(r.Changes, text)
}
