package edit

import (
	"context"
	"fmt"
	"slices"

	"muster/internal/ops/upgrade"
	"muster/internal/service"
	"muster/internal/state/history"
	"muster/racks"
	"muster/racks/nodeset"
	"muster/services/accounts"
)

// Undo takes a change of the history out of the site; 0 is the last one. It is a change like any other, under the same guards.
func (e Editor) Undo(ctx context.Context, number int) error {
	var undone history.Entry
	return e.Run(ctx, Change{
		Edit: func(site *racks.Site) (err error) {
			images, users := map[string]string{}, site.Users
			for _, node := range site.Nodes {
				images[node.Name] = node.Image
			}
			if undone, err = history.Undo(site, number); err != nil {
				return err
			}
			if err = e.checkRestoredImages(site, images); err == nil {
				err = checkRestoredUsers(ctx, site, users)
			}
			if err != nil {
				return fmt.Errorf("change %d cannot be undone, and nothing was changed: %w", undone.Number, err)
			}
			return nil
		},
		Saved: func() error {
			e.Say("undid change %d (%s), made by %s: %s", undone.Number, undone.Kind, undone.User, undone.Summary)
			return nil
		},
	})
}

// checkRestoredImages refuses an image that has left the store since, and a node whose image an upgrade is setting.
func (e Editor) checkRestoredImages(site *racks.Site, before map[string]string) error {
	switched, checked := map[string]bool{}, map[string]bool{"": true}
	for _, node := range site.Nodes {
		if node.Image == before[node.Name] {
			continue
		}
		switched[node.Name] = true
		if !checked[node.Image] {
			if err := service.CheckImage(site, node.Image); err != nil {
				return err
			}
			checked[node.Image] = true
		}
	}
	if len(switched) == 0 {
		return nil
	}
	progress, err := upgrade.Read(site)
	if err != nil || progress == nil || progress.Ended() {
		return err
	}
	shared := slices.DeleteFunc(upgrade.Names(progress.Nodes), func(name string) bool { return !switched[name] })
	if len(shared) == 0 || e.Force && !progress.Running { // it then takes the undo for a hand edit, and leaves those nodes out
		return nil
	}
	return fmt.Errorf("the unfinished upgrade to %s sets the image of %s: finish it, or run `muster upgrade --rollback`", progress.Image, nodeset.Fold(shared))
}

// checkRestoredUsers refuses a user whose name or uid the head has given to someone else since.
func checkRestoredUsers(ctx context.Context, site *racks.Site, before map[string]racks.User) error {
	for name, user := range site.Users {
		if before[name].UID != user.UID {
			return accounts.CheckUsers(ctx, site)
		}
	}
	return nil
}
