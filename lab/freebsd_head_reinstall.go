package lab

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"muster/internal/platform"
)

// ReinstallFreeBSDHead gives a head that is off a new system disk, with its name, address and packages, but no site.
// It has the lab's image only if asked. Its other disk stays as it is.
func (l Lab) ReinstallFreeBSDHead(ctx context.Context, withImage bool) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	packages := slices.DeleteFunc(append([]string{"dnsmasq", "gridengine", "ganglia-monitor-core"}, headPackages...), func(name string) bool { return !l.hasPackage(name) })
	const reinstall = `cd ` + headDir + `; rm -f key key.pub; mkdir -p no-images
install-freebsd-head head "$0"; seed-freebsd-head head "$@"`
	store := "no-images"
	if withImage {
		store = headDir + platform.ByName["debian"].StateDir + "/images"
	}
	_, err = output(l.InOuter(ctx, append([]string{"sh", "-ec", reinstall, filepath.Join(cache, "muster", "freebsd-head"), store}, packages...)...))
	return err
}
