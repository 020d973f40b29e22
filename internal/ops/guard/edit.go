package guard

import (
	"context"

	"muster/internal/state/history"
	"muster/racks"
)

// Edit is a command that changes the site's files.
type Edit struct {
	Force bool
	// Applies says that an apply follows. The command is then refused for all that would refuse the apply,
	// and otherwise only for its own change, so that it can repair a damaged site step by step.
	Applies bool
	// OnHead tells the live site from a draft, which has nothing to guard.
	OnHead func(*racks.Site) bool
}

// Run is history.Edit under the rule. It records what the command removes, so that no later apply asks about that.
func (e Edit) Run(ctx context.Context, dir string, edit func(*racks.Site) error) error {
	var live *inForce
	var before change
	return history.EditIf(dir, func(site *racks.Site) (err error) {
		if e.OnHead(site) {
			if live, err = readInForce(site); err != nil {
				return err
			}
			before = live.compare(site)
		}
		return edit(site)
	}, func(site *racks.Site) (err error) {
		if live == nil {
			return nil
		}
		r := &review{site: site, live: live, change: live.compare(site)}
		if r.agreed, err = readAgreed(site); err != nil {
			return err
		}
		r.agreed.keepOnly(before)
		own := r.change.without(before)
		r.agreed.addUsers(own)
		r.byCommand = len(r.change.without(own).without(r.agreed.asChange()).removed) == 0
		if !e.Applies {
			r.change, r.byCommand = own, true
		} else if r.secrets, err = replacedSecrets(site); err != nil {
			return err
		}
		if !e.Force || !e.Applies { // a forced apply asks for itself
			r.askForJobs(ctx)
		}
		if err := r.harm().refusal("--force"); err != nil && !e.Force {
			return err
		}
		r.agreed.addNodes(own)
		r.agreed.addJobs(r.doomedJobs())
		return r.agreed.save(site)
	})
}
