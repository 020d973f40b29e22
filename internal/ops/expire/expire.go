// Package expire locks accounts on their day, between applies.
package expire

import (
	"context"
	"errors"
	"time"

	"muster/internal/platform"
	"muster/internal/state"
	"muster/racks"
	"muster/services/accounts"
	sge "muster/sge-port"
)

// Accounts works from what the last apply left in STATE. It does not read the site, which may be half edited.
func Accounts(ctx context.Context, stateDir string, scheduler bool, report func(string)) error {
	unlock, err := state.LockDir(stateDir)
	if err != nil {
		return err
	}
	defer unlock()
	head := &racks.Site{Platform: platform.This(), State: state.Layout{Dir: stateDir}}
	due, err := accounts.LockExpired(ctx, head, time.Now(), report)
	if scheduler {
		err = errors.Join(err, sge.LockUsers(ctx, head, due, report))
	}
	return err
}
