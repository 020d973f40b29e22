// Package expire locks accounts on their day, between applies.
package expire

import (
	"context"
	"time"

	"muster/internal/platform"
	"muster/internal/state"
	"muster/racks"
	"muster/services/accounts"
)

// Accounts works from what the last apply left in STATE. It does not read the site, which may be half edited.
func Accounts(ctx context.Context, stateDir string, report func(string)) error {
	unlock, err := state.LockDir(stateDir)
	if err != nil {
		return err
	}
	defer unlock()
	head := &racks.Site{Platform: platform.This(), State: state.Layout{Dir: stateDir}}
	_, err = accounts.LockExpired(ctx, head, time.Now(), report)
	return err
}
