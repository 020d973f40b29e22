package doctor

import (
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"muster/internal/ops/apply"
	"muster/internal/service"
	"muster/racks"
)

// minFreeMiB lets logs and spools grow while someone clears up.
const minFreeMiB = 200

func hostName(ctx context.Context, site *racks.Site) service.Finding {
	name, _ := os.Hostname()
	if short, _, _ := strings.Cut(name, "."); !strings.EqualFold(short, site.Head.Name) {
		return service.Fail(fmt.Sprintf("this machine is called %s, and the site's head %s", short, site.Head.Name), "change the host name, or head.name in cluster.toml")
	}
	addresses, _ := net.DefaultResolver.LookupHost(ctx, site.Head.Name)
	if !slices.Contains(addresses, site.Network.Head.String()) {
		return service.Fail(fmt.Sprintf("%s does not resolve to %s, which Grid Engine needs", site.Head.Name, site.Network.Head), service.Reapply+", which writes /etc/hosts")
	}
	return service.Pass("%s has %s", site.Head.Name, site.Network.Head)
}

func freeSpace(_ context.Context, site *racks.Site) service.Finding {
	for _, path := range []string{site.Dir, site.State.Dir, site.State.Private, "/var/spool", "/var/log", "/home", os.TempDir(), site.Backup.Volumes} {
		var disk unix.Statfs_t
		if unix.Statfs(path, &disk) != nil || disk.Blocks == 0 {
			continue
		}
		// The fields' types differ between systems. A small file system is full only when nine tenths are used.
		if free := float64(disk.Bavail) * float64(disk.Bsize) / (1 << 20); free < minFreeMiB && float64(disk.Bavail) < float64(disk.Blocks)/10 {
			return service.Fail(fmt.Sprintf("%s has %.0f MiB free", path, max(free, 0)), "free some space; `muster image list` shows images that could go")
		}
	}
	return service.Pass("no file system that the head writes to is full")
}

func daemons(ctx context.Context, site *racks.Site) service.Finding {
	stopped, err := apply.Stopped(ctx, site)
	if err != nil {
		return service.Fail(err, "correct what this names")
	}
	if len(stopped) > 0 {
		return service.Fail("not running: "+strings.Join(stopped, ", "), service.Reapply+", which starts a daemon or says why it does not start")
	}
	return service.Pass("all that the site needs are running")
}

func applied(ctx context.Context, site *racks.Site) service.Finding {
	changed, err := apply.Apply(ctx, site.Dir, apply.Options{DryRun: true})
	if err != nil {
		return service.Fail(err, "correct what this names, then "+service.Reapply)
	}
	if changed {
		return service.Fail("the head differs from the site", "see how with `muster apply --dry-run`, then "+service.Reapply)
	}
	return service.Pass("the head matches the site")
}
