package apply

import (
	"context"
	"errors"

	"muster/internal/state"
	"muster/internal/state/holds"
	"muster/internal/state/machines"
	"muster/internal/state/poweroff"
	"muster/internal/state/secrets"
	"muster/internal/state/windows"
	"muster/services"
	"muster/services/health"
	sge "muster/sge-port"
)

// followMachines runs moveState, and gives the plan to go on with. A failure holds up no service.
func (r *run) followMachines(ctx context.Context, wanted services.Plan, keys *secrets.Store) services.Plan {
	replan, err := r.moveState(ctx)
	if replan {
		wanted = services.Render(r.site, keys)
	}
	Failures(wanted.Unrendered).add("machines", err)
	return wanted
}

// moveState moves what is kept under a node's name to the machine's new name; see machines.Tracker.
// It comes before any service hears of the name. After a failure, the next apply does all of it again.
// replan says that a BMC's password has moved, which the consoles' files show.
func (r *run) moveState(ctx context.Context) (replan bool, err error) {
	site := r.site
	tracker, err := machines.Read(site)
	if err != nil {
		return false, err
	}
	if !tracker.Saved { // this apply replaces the files that the list was worked out from
		if err := tracker.Save(); err != nil {
			return false, err
		}
	}
	replan, err = secrets.UnparkBMCPasswords(site, tracker) // a kill may have left some parked
	if err != nil {
		return replan, err
	} else if !tracker.Changed() {
		return replan, errors.Join(poweroff.Follow(site), windows.Follow(site)) // an address may have changed
	}
	err = holds.Follow(site, func() error {
		if !site.Services.Scheduler {
			return nil
		}
		return sge.PrepareMoves(ctx, site)
	})
	parked, errPasswords := secrets.ParkBMCPasswords(site, tracker)
	err = errors.Join(err, errPasswords,
		poweroff.Follow(site),
		windows.Follow(site),
		health.Follow(site, r.reporter("health")),
		refreshUnlessRunning(tracker, site.State.UpgradeProgress()),
		refreshUnlessRunning(tracker, site.State.Outage()))
	applied, unparked := tracker.AsApplied(), false
	if err == nil {
		err = applied.Save()
	}
	if err == nil {
		unparked, err = secrets.UnparkBMCPasswords(site, applied)
	}
	return replan || parked || unparked, err
}

// refreshUnlessRunning leaves the file to a command that holds its lock, which may be this one.
func refreshUnlessRunning(tracker *machines.Tracker, file state.File) error {
	_, err := state.IfUnlocked(file.Dir(), func() error { return tracker.RefreshTableIn(file) })
	return err
}
