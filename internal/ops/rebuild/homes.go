package rebuild

import (
	"context"
	"errors"
	"os"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
	"muster/services/accounts"
)

// makeHomes makes the users' missing homes, so that they get no skeleton files, which their users may have deleted.
// On ZFS each is a dataset, as for a new user.
func makeHomes(ctx context.Context, site *racks.Site) error {
	mounted, err := service.LocalFileSystems()
	if err != nil {
		return err
	}
	datasets := service.NewHomeDatasets(site, mounted)
	for name, user := range site.Users {
		home := accounts.Home(name)
		if _, err := os.Lstat(home); err == nil && !accounts.IsUnclaimedHome(site, mounted, home) {
			continue
		}
		if dataset := datasets[home]; dataset != "" {
			if _, err := command.Run(ctx, "zfs", "create", dataset); err != nil {
				return err
			}
		}
		if err := errors.Join(os.MkdirAll(home, 0o755), os.Chmod(home, 0o755), os.Chown(home, user.UID, user.UID)); err != nil {
			return err
		}
	}
	return nil
}
