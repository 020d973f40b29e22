package apply

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"muster/internal/drain"
	"muster/internal/health"
	"muster/racks"
	"muster/racks/power"
	"muster/racks/secrets"
	sge "muster/sge-port"
)

// followMachines runs moveState, and gives the plan to go on with. A failure holds up no service.
func (r *run) followMachines(ctx context.Context, wanted plan, keys *secrets.Store) plan {
	replan, err := r.moveState(ctx)
	if replan {
		wanted = planFor(r.site, keys)
	}
	wanted.unrendered.add("machines", err)
	return wanted
}

// moveState moves what is kept under a node's name to the machine's new name; see racks.Machines.
// It comes before any service hears of the name. After a failure, the next apply does all of it again.
// replan says that a BMC's password has moved, which the consoles' files show.
func (r *run) moveState(ctx context.Context) (replan bool, err error) {
	site := r.site
	machines, err := racks.ReadMachines(site)
	if err != nil {
		return false, err
	}
	if !machines.Saved { // this apply replaces the files that the list was worked out from
		if err := machines.Save(); err != nil {
			return false, err
		}
	}
	replan, err = power.SettlePasswords(site, machines) // a kill may have left some parked
	if err != nil || !machines.Changed() {
		return replan, err
	}
	err = drain.Follow(site, func() error {
		if !site.Services.Scheduler {
			return nil
		}
		return sge.PrepareMoves(ctx, site)
	})
	parked, errPasswords := power.ParkPasswords(site, machines)
	err = errors.Join(err, errPasswords,
		health.Follow(site, r.reporter("health")),
		refreshUnlessRunning(machines, site.State("upgrade", "progress.json"), "an unfinished upgrade is forgotten"),
		refreshUnlessRunning(machines, site.State("outage", "outage.json"), "`muster outage end` starts every node"))
	applied, settled := machines.AsApplied(), false
	if err == nil {
		err = applied.Save()
	}
	if err == nil {
		settled, err = power.SettlePasswords(site, applied)
	}
	return replan || parked || settled, err
}

// refreshUnlessRunning leaves the file to a command that holds its directory's lock, which may be this one.
func refreshUnlessRunning(machines *racks.Machines, path, withoutIt string) error {
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	if free, err := lock.TryRLock(); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if !free {
		return err
	}
	return machines.RefreshTableIn(path, withoutIt)
}
