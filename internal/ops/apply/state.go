package apply

import (
	"muster/internal/state"
	"muster/internal/state/secrets"
	"muster/racks"
	"muster/services"
)

// lockState also brings STATE to this release's format.
func lockState(site *racks.Site) (unlock func(), err error) {
	if unlock, err = state.MakeAndLockDir(site.State.Dir); err != nil {
		return nil, err
	}
	// Another apply may have moved the secrets meanwhile.
	if err = site.OpenState(); err == nil {
		err = site.State.Prepare()
	}
	if err != nil {
		unlock()
	}
	return unlock, err
}

func (r *run) reportMove() (pending bool) {
	to := r.site.State.PendingMove()
	if to != "" {
		r.reporter("state")("move the secrets to " + to)
	}
	return to != ""
}

// moveSecrets follows head.private, and gives the plan and the secrets to go on with.
func (r *run) moveSecrets(wanted services.Plan, keys *secrets.Store) (_ services.Plan, _ *secrets.Store, err error) {
	if !r.reportMove() {
		return wanted, keys, nil
	}
	if r.site.State, err = r.site.State.MoveSecrets(); err != nil {
		return wanted, keys, err
	}
	return render(r.site, r.site)
}
