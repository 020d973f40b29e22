package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"muster/internal/command"
	"muster/internal/service"
	"muster/internal/state"
	"muster/racks"
	"muster/services"
)

const (
	// startLimit allows for a qmaster that reads a large spool.
	startLimit = time.Minute
	// reloadLimit is how long a running daemon may refuse connections, as while it reloads, before it counts as down.
	reloadLimit = 5 * time.Second
	// exitLimit is shorter than systemd's pause before it starts a daemon again.
	exitLimit = services.RestartPause / 2
)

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
		if err := state.RemoveFile(r.pendingReloadFile(wanted, action)); err != nil {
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
		action, message := service.Nothing, ""
		if err := checkDaemon(ctx, r.site, wanted, i); errors.Is(err, service.ErrHung) {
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
		if action == service.Restart && isPaused(ctx, r.site, daemon) {
			return leftHung(r.site, daemon, service.Hung(daemon))
		}
		report(message)
		if r.DryRun {
			continue
		}
		if err := r.control(ctx, wanted, action, daemon); err != nil {
			return fmt.Errorf("%s failed to %s; the next apply tries again: %w", daemon, verbs[action], err)
		}
		if err := awaitDaemon(ctx, r.site, wanted, i, startLimit); err != nil {
			return fmt.Errorf("%s is down after a %s; see its log, and the next apply tries again: %w", daemon, verbs[action], err)
		}
	}
	if r.DryRun {
		return nil
	}
	if wanted.Reread != nil && r.pendingReload(wanted) != service.Nothing {
		if err := wanted.Reread(ctx); err != nil {
			return err
		}
	}
	return r.clearPendingReload(wanted)
}

// checkDaemon fails unless the service's ith daemon is up, or is about to be.
func checkDaemon(ctx context.Context, site *racks.Site, wanted services.Step, i int) error {
	err := probe(ctx, site, wanted, i)
	if err == nil || errors.Is(err, service.ErrHung) || status(ctx, site, wanted.Daemons[i]) != nil {
		return err
	}
	return awaitDaemon(ctx, site, wanted, i, reloadLimit)
}

// awaitDaemon waits until the service's ith daemon answers. systemd knows when one has exited, which ends the wait,
// and what it last logged. Asking it also keeps another program on the daemon's port from passing for the daemon.
func awaitDaemon(ctx context.Context, site *racks.Site, wanted services.Step, i int, limit time.Duration) error {
	var exited error
	err := service.Await(ctx, limit, func(ctx context.Context) error {
		err := probe(ctx, site, wanted, i)
		if site.Platform.Units != "" {
			exited = service.Await(ctx, exitLimit, func(ctx context.Context) error { return status(ctx, site, wanted.Daemons[i]) })
		}
		if exited != nil {
			return nil
		}
		return err
	})
	return cmp.Or(exited, err)
}

// probe tests once whether the service's ith daemon is up.
func probe(ctx context.Context, site *racks.Site, wanted services.Step, i int) error {
	switch {
	case i < len(wanted.Daemons)-1 || (wanted.Alive == nil && wanted.Answers == nil):
		return status(ctx, site, wanted.Daemons[i])
	case wanted.Alive == nil:
		return wanted.Answers(ctx)
	default:
		return unlessHung(wanted, wanted.Alive)(ctx)
	}
}

// status fails unless the init system says that the daemon runs.
func status(ctx context.Context, site *racks.Site, daemon string) error {
	_, err := command.Run(ctx, site.Platform.Control("status", daemon)...)
	return err
}

func (r *run) control(ctx context.Context, wanted services.Step, action service.Action, daemon string) error {
	if wanted.Prepare != nil {
		if err := wanted.Prepare(ctx); err != nil {
			return err
		}
	}
	if action == service.Restart && !isEnabled(ctx, r.site, daemon) {
		if err := service.Control(ctx, r.site, "enable", daemon); err != nil {
			return err
		}
	}
	return service.Control(ctx, r.site, verbs[action], daemon)
}

// isEnabled says that the daemon starts at boot, and that systemd has read its unit as it now is.
func isEnabled(ctx context.Context, site *racks.Site, daemon string) bool {
	if site.Platform.Units == "" {
		_, err := command.Run(ctx, site.Platform.Control("enabled", daemon)...)
		return err == nil
	}
	says := func(want string, args ...string) bool {
		out, err := command.Run(ctx, append([]string{"systemctl"}, args...)...)
		return err == nil && strings.TrimSpace(out) == want
	}
	return says("enabled", "is-enabled", daemon) && says("no", "show", "--value", "--property", "NeedDaemonReload", daemon)
}
