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
	"muster/services"
	sge "muster/sge-port"
)

// admit puts the apply to the rule for destructive changes.
func (r *run) admit(ctx context.Context, wanted services.Plan) (finish func() error, err error) {
	return guard.Apply{
		Force: r.Force, DryRun: r.DryRun, Report: r.reporter("guard"),
		StartQmaster: func(ctx context.Context) error { return r.startQmaster(ctx, wanted) },
	}.Admit(ctx, r.site)
}

// startQmaster starts what is not running of qmaster and the daemons that it needs.
// No node has been removed from a file yet, so qmaster still knows those that are to go.
func (r *run) startQmaster(ctx context.Context, wanted services.Plan) error {
	isDown := func(daemon string) bool {
		_, err := command.Run(ctx, r.site.Platform.Control("status", daemon)...)
		return err != nil
	}
	// A head that is being rebuilt cannot resolve its own name yet.
	lacksBlock := func(file service.File) bool {
		old, err := os.ReadFile(file.Path)
		return err == nil && !bytes.Contains(old, blockBegin)
	}
	needed := slices.DeleteFunc(wanted.Before(sge.Name), func(step services.Step) bool {
		return !slices.ContainsFunc(step.Daemons, isDown) && (step.Name != service.Hosts || !slices.ContainsFunc(step.Files, lacksBlock))
	})
	for _, step := range needed {
		if err := r.converge(ctx, step); err != nil {
			return err
		}
	}
	for _, step := range wanted.Steps {
		if step.Name == sge.Name && slices.ContainsFunc(step.Daemons, isDown) {
			return r.updateDaemons(ctx, step, r.reporter(step.Name))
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
