package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"muster/internal/ops/apply"
	"muster/internal/ops/boot"
	"muster/internal/service"
	"muster/internal/state"
	"muster/racks"
)

// DefaultKeep is the percentage of the cluster that stays in service, unless that leaves no node to work on.
const DefaultKeep = 75

// Options say how to upgrade. A nil number means the default, or what an earlier run of this upgrade had.
type Options struct {
	Boot        boot.Options // for the new image; the old one gets the site's own limits
	Keep        *int         // percent
	MaxFailures *int
	Canary      string
	Job         string // a sh script for the canary
	JobTimeout  time.Duration
}

// Run upgrades the nodes of set to image, or takes up that upgrade where it stopped. A rollback is no error.
func Run(ctx context.Context, image, set string, options Options) (*Progress, error) {
	return work(ctx, options, func(last *Progress, l *live) (*Progress, error) {
		if last == nil || last.Ended() {
			return l.plan(ctx, image, set)
		}
		if last.Image != image || last.Set != set && !last.isOf(l.site, set) {
			return nil, fmt.Errorf("an upgrade is unfinished: end it with `muster upgrade %s '%s'`, or undo it with `muster upgrade --rollback`", last.Image, last.Set)
		}
		options.Boot.Say("taking up the upgrade of %s", last.Started.Format(time.DateTime))
		return last, nil
	})
}

// Rollback returns the nodes of an unfinished upgrade to the images that they had.
func Rollback(ctx context.Context, options Options) (*Progress, error) {
	return work(ctx, options, func(last *Progress, _ *live) (*Progress, error) {
		if last == nil || last.Ended() {
			return nil, errors.New("no upgrade is unfinished; to undo one that has ended, upgrade to the old image")
		}
		last.Phase, last.Reason = RollingBack, cmp.Or(last.Reason, "the admin asked for it")
		return last, nil
	})
}

func work(ctx context.Context, options Options, begin func(*Progress, *live) (*Progress, error)) (*Progress, error) {
	site := options.Boot.Site
	if !site.Services.Scheduler {
		return nil, errors.New("an upgrade needs the scheduler (services.scheduler); use `muster image use` and `muster power cycle`")
	}
	unlock, err := lockRun(ctx, site)
	if err != nil {
		return nil, err
	}
	defer unlock()
	last, err := Read(site)
	if err != nil {
		return nil, err
	}
	// An apply that is refused midway would leave nodes drained.
	if err := apply.Check(ctx, site); err != nil {
		return nil, err
	}
	world := &live{Options: options, site: site}
	progress, err := begin(last, world)
	if err != nil {
		return nil, err
	}
	if options.Keep != nil {
		progress.Keep = share(computeCount(site), *options.Keep)
	}
	if options.MaxFailures != nil {
		progress.MaxFailures = *options.MaxFailures
	}
	if err := world.use(ctx, progress); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer world.rebooting.Wait()
	defer cancel()
	r := &roller{Progress: progress, cluster: world, say: options.Boot.Say, poll: time.Second, stallLimit: 5 * time.Minute}
	if err := r.run(ctx); err != nil {
		return progress, fmt.Errorf("%w\nthe upgrade has stopped, and may have nodes drained: the same command takes it up, and `muster upgrade --rollback` undoes it", err)
	}
	return progress, nil
}

func lockRun(ctx context.Context, site *racks.Site) (unlock func(), err error) {
	if err := os.MkdirAll(site.State.Upgrade(), 0o755); err != nil {
		return nil, err
	}
	// Read holds the lock for an instant, hence the second tries.
	err = service.Await(ctx, 2*time.Second, func(context.Context) (err error) {
		if unlock, err = state.TryLockDir(site.State.Upgrade()); !errors.Is(err, state.ErrLocked) {
			return err
		}
		return errors.New("another upgrade is running; `muster upgrade --status` shows it")
	})
	return unlock, err
}

func computeCount(site *racks.Site) int { return len(racks.WithRole(site.Nodes, racks.Compute)) }

// share rounds up, so that the promise holds.
func share(nodes, percent int) int { return (nodes*percent + 99) / 100 }
