// Package auto runs the steps by which muster deals with common faults unattended. cron starts a round each minute.
package auto

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"muster/internal/command"
	"muster/internal/ops/auto/round"
	"muster/internal/state"
	"muster/internal/state/history"
	"muster/internal/state/rounds"
	"muster/racks"
	"muster/services/mail"
)

// timeLimit ends a stuck round before Nagios misses the next.
const timeLimit = 10 * time.Minute

// ErrRunning says that another round has not ended.
var ErrRunning = errors.New("another round is still running")

// Run makes one round. A step that fails does not stop the others. say gets a line for each act.
func Run(ctx context.Context, site *racks.Site, dryRun bool, say func(line string)) error {
	if err := check(site); err != nil {
		return err
	}
	unlock, err := state.TryLockDir(site.State.Auto())
	if errors.Is(err, state.ErrLocked) {
		return ErrRunning
	} else if err != nil {
		return err
	}
	defer unlock()
	r := &round.Round{Site: site, Now: time.Now(), DryRun: dryRun, Last: &rounds.Last{}, Say: say}
	if _, err := site.State.Rounds().Read(r.Last); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	skipped, err := runSteps(limited, r)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	err = errors.Join(err, sendMail(ctx, r))
	r.Last.Time, r.Last.Skipped, r.Last.Error = r.Now, skipped, ""
	if err != nil {
		r.Last.Error = strings.Join(strings.Fields(err.Error()), " ")
	}
	return errors.Join(err, r.Save())
}

func check(site *racks.Site) error {
	if !site.Services.Scheduler {
		return errors.New("the site has no scheduler (services.scheduler), so it has no automatic steps")
	}
	return os.MkdirAll(site.State.Auto(), 0o755)
}

func runSteps(ctx context.Context, r *round.Round) (skipped string, err error) {
	if command.Exists(r.Site.State.Outage().Path) {
		return "an outage has not ended", nil
	}
	// Nagios reports a dead qmaster by another check.
	if err := r.Refresh(ctx); errors.As(err, &round.NoScheduler{}) {
		return "qmaster does not answer", nil
	} else if err != nil {
		return "", err
	}
	for _, step := range steps {
		if fault := step.run(ctx, r); fault != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", step.name, fault))
		}
	}
	return "", err
}

// sendMail keeps the admin's mail that it cannot send for the next round.
func sendMail(ctx context.Context, r *round.Round) (err error) {
	if r.DryRun {
		return nil
	}
	for _, address := range racks.SortedKeys(r.Last.Unsent) {
		paragraphs := r.Last.Unsent[address]
		subject, _, _ := strings.Cut(strings.Join(paragraphs, "\n"), "\n")
		if subject = strings.TrimSuffix(subject, "."); len(paragraphs) > 1 {
			subject = fmt.Sprintf("%.100s, and %d more", subject, len(paragraphs)-1)
		}
		fault := mail.Send(ctx, r.Site, address, subject, strings.Join(paragraphs, "\n\n"))
		// A user's account may have gone, and `muster job` tells them as much.
		if fault == nil || address != r.Site.Nagios.Email {
			delete(r.Last.Unsent, address)
		}
		err = cmp.Or(err, fault)
	}
	return err
}

// Pause stops cron's rounds. One that has begun goes on to its end.
func Pause(site *racks.Site, reason string) error {
	if err := check(site); err != nil {
		return err
	}
	return site.State.AutoPause().Write(rounds.Pause{Since: time.Now().Truncate(time.Second), By: history.Person(), Reason: reason})
}
