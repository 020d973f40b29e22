package apply

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"

	"muster/internal/command"
	"muster/internal/ops/guard"
	"muster/internal/service"
	"muster/racks"
	"muster/services/accounts"
)

// admit puts the apply to the rule for destructive changes.
func (r *run) admit(ctx context.Context, wanted plan) (finish func() error, err error) {
	return guard.Apply{
		Force: r.Force, DryRun: r.DryRun, Report: r.reporter("guard"),
		StartQmaster: func(ctx context.Context) error { return r.startQmaster(ctx, wanted) },
	}.Admit(ctx, r.site)
}

// startQmaster starts what is not running of qmaster and the daemons that it needs.
// No node has been removed from a file yet, so qmaster still knows those that are to go.
func (r *run) startQmaster(ctx context.Context, wanted plan) error {
	isDown := func(daemon string) bool {
		_, err := command.Run(ctx, r.site.Platform.Control("status", daemon)...)
		return err != nil
	}
	// A head that is being rebuilt cannot resolve its own name yet.
	hosts := accounts.Hosts(r.site)
	var needed []service.Service
	if old, err := os.ReadFile(hosts.Files[0].Path); err == nil && !bytes.Contains(old, blockBegin) {
		needed = append(needed, hosts)
	}
	for _, basic := range wanted.basics {
		if slices.ContainsFunc(basic.Daemons, isDown) {
			needed = append(needed, basic)
		}
	}
	for _, each := range needed {
		if err := r.converge(ctx, each); err != nil {
			return err
		}
	}
	qmaster := r.site.Platform.Qmaster.Name
	for _, scheduler := range wanted.daemons {
		if slices.Contains(scheduler.Daemons, qmaster) && isDown(qmaster) {
			return r.updateDaemons(ctx, scheduler, r.reporter(scheduler.Name))
		}
	}
	if len(needed) == 0 {
		return errors.New("nothing is down")
	}
	return nil
}

// Edit changes the site's files, unless the rule for destructive changes refuses. applies says that an apply will follow.
func Edit(ctx context.Context, dir string, force, applies bool, edit func(*racks.Site) error) error {
	onHead := func(site *racks.Site) bool { return CheckHead(site) == nil }
	return guard.Edit{Force: force, Applies: applies, OnHead: onHead}.Run(ctx, dir, edit)
}

// Check refuses the site now if an apply would refuse it as destructive. Off the head it has nothing to check.
func Check(ctx context.Context, site *racks.Site) error {
	if CheckHead(site) != nil {
		return nil
	}
	return guard.Check(ctx, site)
}
