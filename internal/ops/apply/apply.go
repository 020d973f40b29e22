// Package apply makes the head match the site. It is the only code that changes a service.
package apply

import (
	"context"
	"errors"
	"io"
	"maps"
	"sync"

	dhcptftp "muster/dhcp-tftp"
	"muster/internal/command"
	"muster/internal/ops/burnin/newnodes"
	"muster/internal/service"
	"muster/internal/state/history"
	"muster/internal/state/secrets"
	"muster/netboot-image/nodeconf"
	"muster/racks"
	"muster/services"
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
	// Changed gets the same, one at a time.
	Changed func(Change)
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
	r := &run{Options: options}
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
		if err := site.State.Prepare(); err != nil {
			return false, err
		}
		history.NoteHandEdits(site)
		if err := errors.Join(sge.CheckMunge(ctx, site), dhcptftp.CheckNFSv4Root(site)); err != nil {
			return false, err
		}
	}
	r.site = site
	for _, image := range site.ImagesInUse() {
		if err := service.CheckImage(site, image); err != nil {
			return false, err
		}
	}
	r.warn(service.LoaderWarnings(site))
	r.warn(accounts.Warnings(site))
	r.warn(nodeconf.Warnings(site))
	r.warn(site.CheckWarnings())
	if err := accounts.CheckUsers(ctx, site); err != nil {
		return false, err
	}
	wanted, keys, err := render(site, site)
	if err != nil {
		return false, err
	}

	finish, refusal := r.admit(ctx, wanted)
	if options.DryRun { // it shows both the difference and the refusal
		r.reportMove()
		unheld := newnodes.Hold(site, true, r.reporter("burn-in"))
		failures := r.convergeAll(ctx, wanted)
		return r.changed, errors.Join(failures.orNil(), unheld, refusal)
	} else if refusal != nil {
		return r.changed, refusal
	}
	if wanted, keys, err = r.moveSecrets(wanted, keys); err != nil {
		return r.changed, errors.Join(err, finish())
	}
	if err := newnodes.Hold(site, false, r.reporter("burn-in")); err != nil { // they must not reach the scheduler unheld
		return r.changed, errors.Join(err, finish())
	}
	wanted = r.followMachines(ctx, wanted, keys)
	if err = keys.Save(); err == nil {
		err = keys.RecordInUse(site, len(wanted.Unrendered) > 0)
	}
	if err != nil {
		return r.changed, errors.Join(err, finish())
	}
	failures := r.convergeAll(ctx, wanted)
	failures.add("guard", finish())
	return r.changed, failures.orNil()
}

// render plans for target with the secrets of site, which are the same but for the platform.
// The secrets that it makes are not saved yet.
func render(site, target *racks.Site) (services.Plan, *secrets.Store, error) {
	if err := racks.CheckPath("the state directory (head.state)", target.State.Dir); err != nil {
		return services.Plan{}, nil, err
	}
	keys, err := secrets.Open(site)
	if err != nil {
		return services.Plan{}, nil, err
	}
	return services.Render(target, keys), keys, nil
}

func (r *run) converge(ctx context.Context, wanted services.Step) error {
	// A missing daemon's files would be in the way of its package's own. A dry run may be on another machine.
	if !r.DryRun {
		for _, daemon := range wanted.Daemons {
			if err := command.CheckDaemon(daemon); err != nil {
				return err
			}
		}
	}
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

// convergeAll starts each service as soon as those that it comes after have ended, well or not.
func (r *run) convergeAll(ctx context.Context, wanted services.Plan) Failures {
	failures := Failures(maps.Clone(wanted.Unrendered))
	failures.add("modes", r.converge(ctx, modes(r.site, wanted)))
	faults, ended := make([]error, len(wanted.Steps)), map[string]chan struct{}{}
	for _, step := range wanted.Steps {
		ended[step.Name] = make(chan struct{})
	}
	for i, step := range wanted.Steps {
		go func() {
			defer close(ended[step.Name])
			for _, name := range step.After {
				if earlier, inSite := ended[name]; inSite {
					<-earlier
				}
			}
			faults[i] = r.converge(ctx, step)
		}()
	}
	for i, step := range wanted.Steps {
		<-ended[step.Name]
		failures.add(step.Name, faults[i])
	}
	return failures
}
