// Package munge runs munged, through which Grid Engine learns who is asking.
package munge

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"

	"muster/internal/service"
	"muster/internal/state/secrets"
	"muster/racks"
)

const nodeKeyFile = "/etc/local/munge/munge.key"

//go:embed munge-key.sh
var keyHook []byte

// render is munged on the nodes, and on the head if the site has MUNGE on.
// Nodes run it even while MUNGE is off, so that all can prove their users before the first demands it.
func render(site *racks.Site, keys *secrets.Store) service.Service {
	key, platform := keys.MungeKey(), site.Platform
	munged := service.Service{
		NodeFiles:    []service.File{{Path: nodeKeyFile, Data: key, Mode: 0o600}, {Path: "/etc/muster/configure.d/munge-key.sh", Data: keyHook}},
		NodeSettings: func(*racks.Profile) map[string]string { return map[string]string{"munged_enable": "YES"} },
	}
	if !site.Munge {
		return munged
	}
	munged.Files = []service.File{{Path: platform.Munge.Config, Data: key, Mode: 0o600, OnChange: service.Restart}}
	// munged refuses a key that another account owns or could replace.
	munged.Prepare = func(context.Context) error {
		dir := filepath.Dir(platform.Munge.Config)
		return errors.Join(os.Chmod(dir, 0o700), service.GiveTo(platform.MungeUser, dir), service.GiveTo(platform.MungeUser, platform.Munge.Config))
	}
	munged.Daemons, munged.Alive = []string{platform.Munge.Name}, service.MungeAnswers
	return munged
}
