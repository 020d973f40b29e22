package power

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/stmcginnis/gofish/schemas"

	"muster/internal/service"
	"muster/racks"
)

// readBackLimit is how long a BMC may take to show a setting that it has accepted.
const readBackLimit = 5 * time.Second

var bootModes = map[racks.Firmware]schemas.BootSourceOverrideMode{
	racks.UEFI: schemas.UEFIBootSourceOverrideMode, racks.BIOS: schemas.LegacyBootSourceOverrideMode,
}

type bootOverride struct {
	Enabled schemas.BootSourceOverrideEnabled `json:"BootSourceOverrideEnabled,omitempty"`
	Target  schemas.BootSource                `json:"BootSourceOverrideTarget,omitempty"`
	Mode    schemas.BootSourceOverrideMode    `json:"BootSourceOverrideMode,omitempty"`
}

func (r *redfish) bootFromNetwork(ctx context.Context, firmware racks.Firmware) error {
	if err := r.load(ctx); err != nil {
		return err
	}
	// The mode that it has is sent again, since some BMCs fall back to Legacy when given none.
	want := bootOverride{schemas.OnceBootSourceOverrideEnabled, schemas.PxeBootSource, cmp.Or(bootModes[firmware], r.system.Boot.Mode)}
	err := r.overrideBoot(ctx, r.path, r.system.GetETag(), want)
	// Other BMCs take changes only in a second resource, of settings for the next boot.
	if path := r.system.Settings.SettingsObject.String(); isUnsupported(err) && path != "" {
		var settings *schemas.Entity
		if settings, err = get[schemas.Entity](ctx, r, path); err == nil {
			err = r.overrideBoot(ctx, path, settings.GetETag(), want)
		}
	}
	if err != nil {
		return fmt.Errorf("the Redfish BMC did not set the next boot: %w", err)
	}
	return nil
}

func (r *redfish) overrideBoot(ctx context.Context, path, etag string, want bootOverride) error {
	err := r.patch(ctx, path, etag, map[string]bootOverride{"Boot": want})
	if has := r.system.Boot.Mode; isUnsupported(err) && want.Mode != "" && (has == want.Mode || has == "") {
		// Its mode is read-only, or it has just one.
		err = r.patch(ctx, path, etag, map[string]bootOverride{"Boot": {Enabled: want.Enabled, Target: want.Target}})
	}
	if err != nil {
		return err
	}
	return r.readBack(ctx, path, func(now *resource) error {
		boot := now.Boot
		if boot.Target != want.Target || boot.Enabled == schemas.DisabledBootSourceOverrideEnabled || boot.Mode != "" && want.Mode != "" && boot.Mode != want.Mode {
			return fmt.Errorf("it took the order, but shows %s", quote(fmt.Sprintf("%+v", boot), r.login.password))
		}
		return nil
	})
}

// readBack waits until the resource passes check.
func (r *redfish) readBack(ctx context.Context, path string, check func(*resource) error) error {
	return service.Await(ctx, readBackLimit, func(ctx context.Context) error {
		now, err := get[resource](ctx, r, path)
		if err != nil {
			return err
		}
		return check(now)
	})
}
