// Package guard holds the one rule for destructive changes, which docs/guards.md states.
//
// It compares the site with what is in force, and refuses a change that would end a job, delete an account
// that no command removed, replace a secret in use, or remove a large part of the site. A qmaster that
// cannot be asked counts as one that has jobs.
package guard

import (
	"context"
	"errors"
	"strings"

	"muster/racks"
	sge "muster/sge-port"
)

// Refusal is the error for a change that needs --force. Nothing has been changed.
type Refusal struct {
	harm
	override string // what goes ahead anyway
}

func (r Refusal) Error() string {
	text := "refused, and nothing was changed. This would:\n  - " + strings.Join(r.effects, "\n  - ")
	for _, advice := range r.advice {
		text += "\n" + advice
	}
	return text + "\nIf you mean it, " + r.override + " goes ahead."
}

// Check is the rule for a site as it is saved. It changes nothing.
func Check(ctx context.Context, site *racks.Site) error {
	r, err := newReview(site)
	if err != nil {
		return err
	}
	r.askForJobs(ctx)
	return r.harm().refusal("`muster apply --force`")
}

// Apply is an apply that asks to be let through.
type Apply struct {
	Force, DryRun bool
	// StartQmaster fails if there is no point in asking qmaster again.
	StartQmaster func(context.Context) error
	Report       func(change string)
}

// Admit refuses the apply, or clears its way: it keeps new jobs off the nodes that change, and ends the jobs that
// --force gave up. The caller holds the lock on the state directory, and calls finish once the site is applied.
func (a Apply) Admit(ctx context.Context, site *racks.Site) (finish func() error, err error) {
	r, err := newReview(site)
	if err == nil && a.Force {
		err = r.includeStuckHosts()
	}
	if err != nil {
		return nil, err
	}
	// A dead qmaster must not block the apply that would start it, unless that is refused anyway.
	mayStart := !a.DryRun && (a.Force || len(r.harm().effects) == 0)
	if r.askForJobs(ctx); r.silence != nil && mayStart && a.StartQmaster(ctx) == nil {
		r.askForJobs(ctx)
	}
	verdict := func() error {
		if a.Force {
			return nil
		}
		return r.harm().refusal("`muster apply --force`")
	}
	if err := verdict(); err != nil {
		return nil, err
	}
	reopen := func() error {
		if a.DryRun {
			return nil
		}
		return sge.ReopenHosts(ctx, site)
	}
	if hosts := r.changingHosts(); len(hosts) > 0 && !a.DryRun {
		if err := sge.CloseHosts(ctx, site, hosts); err != nil && !a.Force {
			return nil, errors.Join(err, reopen())
		}
		r.askForJobs(ctx) // one may have started just before
		if err := verdict(); err != nil {
			return nil, errors.Join(err, reopen())
		}
	}
	for _, effect := range r.harm().effects {
		a.Report("by force: " + effect)
	}
	doomed := r.doomedJobs()
	if len(doomed) > 0 {
		a.Report("end " + nameJobs(doomed))
	}
	if a.DryRun {
		return reopen, nil
	}
	var errJobs error
	if len(doomed) > 0 {
		errJobs = sge.CellOf(site).EndJobs(ctx, specsOf(doomed))
	}
	return func() error { return errors.Join(errJobs, reopen(), r.keepUnfinished()) }, nil
}
