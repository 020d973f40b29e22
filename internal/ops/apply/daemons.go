package apply

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
	"muster/services"
)

// startLimit allows for a qmaster that reads a large spool.
const startLimit = time.Minute

var verbs = map[service.Action]string{service.Reload: "reload", service.Restart: "restart"}

func (r *run) pendingReloadFile(wanted services.Step, action service.Action) string {
	return r.site.State.Pending(wanted.Name + "." + verbs[action])
}

// markPendingReload records that the daemon has not read its files yet.
func (r *run) markPendingReload(wanted services.Step, action service.Action) error {
	if action == service.Nothing {
		return nil
	}
	return install(service.File{Path: r.pendingReloadFile(wanted, action)})
}

func (r *run) pendingReload(wanted services.Step) service.Action {
	for _, action := range []service.Action{service.Restart, service.Reload} {
		if _, err := os.Stat(r.pendingReloadFile(wanted, action)); err == nil {
			return action
		}
	}
	return service.Nothing
}

func (r *run) clearPendingReload(wanted services.Step) error {
	for action := range verbs {
		if err := os.Remove(r.pendingReloadFile(wanted, action)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// updateDaemons starts the daemons that are down, and has the last one read changed files.
func (r *run) updateDaemons(ctx context.Context, wanted services.Step, report func(string)) error {
	restartRest := false // a daemon registers with those before it
	for i, daemon := range wanted.Daemons {
		isLast := i == len(wanted.Daemons)-1
		alive := probe(r.site, wanted, i)
		action, message := service.Nothing, ""
		if err := alive(ctx); errors.Is(err, service.ErrHung) {
			return leftHung(r.site, daemon, err)
		} else if err != nil {
			action, message, restartRest = service.Restart, daemon+" is not running: start", true
		} else if restartRest {
			action, message = service.Restart, "restart "+daemon
		} else if isLast {
			action = r.pendingReload(wanted)
			message = verbs[action] + " " + daemon
		}
		if action == service.Nothing {
			continue
		}
		report(message)
		if r.DryRun {
			continue
		}
		if err := r.control(ctx, wanted, action, daemon); err != nil {
			return fmt.Errorf("%s failed to %s; the next apply tries again: %w", daemon, verbs[action], err)
		}
		if err := service.Await(ctx, startLimit, alive); err != nil {
			return fmt.Errorf("%s is down after a %s; see its log, and the next apply tries again: %w", daemon, verbs[action], err)
		}
	}
	if r.DryRun {
		return nil
	}
	return r.clearPendingReload(wanted)
}

// probe gives the test of whether the service's ith daemon is up.
func probe(site *racks.Site, wanted services.Step, i int) func(context.Context) error {
	alive := func(ctx context.Context) error {
		_, err := command.Run(ctx, site.Platform.Control("status", wanted.Daemons[i])...)
		return err
	}
	if i < len(wanted.Daemons)-1 {
		return alive
	} else if wanted.Alive != nil {
		alive = wanted.Alive
	}
	return unlessHung(wanted, alive)
}

func (r *run) control(ctx context.Context, wanted services.Step, action service.Action, daemon string) error {
	if wanted.Prepare != nil {
		if err := wanted.Prepare(ctx); err != nil {
			return err
		}
	}
	if action == service.Restart {
		r.mutex.Lock() // enabling rewrites one shared file
		_, err := command.Run(ctx, r.site.Platform.Control("enable", daemon)...)
		r.mutex.Unlock()
		if err != nil {
			return err
		}
	}
	_, err := command.Run(ctx, r.site.Platform.Control(verbs[action], daemon)...)
	return err
}
