package apply

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
	"muster/services"
	sge "muster/sge-port"
)

// unlessHung adds the service's test for a hung daemon to its test for one that is down.
func unlessHung(wanted services.Step, alive func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if wanted.Answers != nil {
			if err := wanted.Answers(ctx); errors.Is(err, service.ErrHung) {
				return err
			}
		}
		return alive(ctx)
	}
}

// leftHung says what the admin can do. apply restarts no hung daemon: someone may have paused it on purpose,
// it may be waiting for a disk, and FreeBSD's `service restart` waits for ever for a stopped process.
func leftHung(site *racks.Site, daemon string, err error) error {
	return fmt.Errorf("%w; if `ps ax` shows it in state T, `kill -CONT` it, else run `%s`; then run `muster apply`",
		err, strings.Join(site.Platform.Control("restart", daemon), " "))
}

// isPaused says whether a signal has stopped the daemon, on a head with rc. It finds those that have no test for a hang.
func isPaused(ctx context.Context, site *racks.Site, daemon string) bool {
	if site.Platform.Units != "" { // systemd resumes what it stops
		return false
	}
	said, _ := command.Run(ctx, site.Platform.Control("status", daemon)...) // it fails for one that is down
	_, pids, running := strings.Cut(said, " is running as pid ")
	if !running {
		return false
	}
	states, _ := command.Run(ctx, "ps", "-o", "state=", "-p", strings.Join(strings.Fields(strings.TrimRight(pids, ".\n")), ","))
	return strings.Contains(states, "T")
}

// lockStateWatching is lockState for a caller that will ask qmaster, for which the lock's holder may be waiting.
func lockStateWatching(ctx context.Context, site *racks.Site) (unlock func(), err error) {
	if _, err := os.Stat(site.State.Dir); err != nil || !site.Services.Scheduler {
		return lockState(site)
	}
	return sge.CellOf(site).LockDir(ctx, site.State.Dir)
}

// Stopped lists the daemons that the site needs and that do not run. The error names those that hang.
func Stopped(ctx context.Context, site *racks.Site) (daemons []string, err error) {
	wanted, _, err := render(site, site)
	down, hung := make([][]string, len(wanted.Steps)), make([]error, len(wanted.Steps))
	var probes sync.WaitGroup
	for n, needed := range wanted.Steps {
		probes.Go(func() {
			for i, daemon := range needed.Daemons {
				if err := checkDaemon(ctx, site, needed, i); errors.Is(err, service.ErrHung) {
					hung[n] = leftHung(site, daemon, err)
				} else if err != nil {
					down[n] = append(down[n], daemon)
				}
			}
		})
	}
	probes.Wait()
	return slices.Concat(down...), errors.Join(err, Failures(wanted.Unrendered).orNil(), errors.Join(hung...))
}
