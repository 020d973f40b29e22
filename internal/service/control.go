package service

import (
	"context"
	"errors"
	"sync"

	"muster/internal/command"
	"muster/internal/state"
	"muster/racks"
)

// initSystem is locked to enable or disable a daemon. On FreeBSD that rewrites one shared file. systemd reloads its units
// for it, and then no longer watches for the pid file of a daemon that is starting.
var initSystem sync.RWMutex

// Control has the init system stop, restart, reload, enable or disable a daemon. Services may call it at the same time.
func Control(ctx context.Context, site *racks.Site, verb, daemon string) error {
	run := func() error {
		_, err := command.Run(ctx, site.Platform.Control(verb, daemon)...)
		return err
	}
	if verb != "enable" && verb != "disable" {
		initSystem.RLock()
		defer initSystem.RUnlock()
		return run()
	}
	initSystem.Lock()
	defer initSystem.Unlock()
	// FreeBSD may delete rc.conf and write it anew, and syncs nothing. A head whose rc.conf a power cut has emptied boots with no network.
	return errors.Join(run(), state.Sync("/etc/rc.conf", "/etc/rc.conf.local", "/etc"))
}
