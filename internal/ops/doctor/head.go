package doctor

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	ganglia "muster/ganglia-freebsd"
	"muster/internal/ops/apply"
	"muster/racks"
	"muster/services/bacula"
	"muster/services/nagios"
)

const (
	reapply = "run `muster apply`"
	// minFreeMiB is room for logs and spools to grow while someone clears up.
	minFreeMiB = 200
)

func hostName(ctx context.Context, site *racks.Site) Finding {
	name, _ := os.Hostname()
	if short, _, _ := strings.Cut(name, "."); !strings.EqualFold(short, site.Head.Name) {
		return failed(fmt.Sprintf("this machine is called %s, and the site's head %s", short, site.Head.Name), "change the host name, or head.name in cluster.toml")
	}
	addresses, _ := net.DefaultResolver.LookupHost(ctx, site.Head.Name)
	if !slices.Contains(addresses, site.Network.Head.String()) {
		return failed(fmt.Sprintf("%s does not resolve to %s, which Grid Engine needs", site.Head.Name, site.Network.Head), reapply+", which writes /etc/hosts")
	}
	return passed("%s has %s", site.Head.Name, site.Network.Head)
}

func freeSpace(_ context.Context, site *racks.Site) Finding {
	for _, path := range []string{site.Dir, site.State.Dir, "/var/spool", "/var/log", "/home", os.TempDir(), site.Backup.Volumes} {
		var disk unix.Statfs_t
		if unix.Statfs(path, &disk) != nil || disk.Blocks == 0 {
			continue
		}
		// The fields' types differ between systems. A small file system is full only when nine tenths are used.
		if free := float64(disk.Bavail) * float64(disk.Bsize) / (1 << 20); free < minFreeMiB && float64(disk.Bavail) < float64(disk.Blocks)/10 {
			return failed(fmt.Sprintf("%s has %.0f MiB free", path, max(free, 0)), "make room; `muster image list` shows images that could go")
		}
	}
	return passed("no file system that the head writes to is full")
}

func daemons(ctx context.Context, site *racks.Site) Finding {
	stopped, err := apply.Stopped(ctx, site)
	if err != nil {
		return failed(err, "correct what this names")
	}
	if len(stopped) > 0 {
		return failed("not running: "+strings.Join(stopped, ", "), reapply+", which starts a daemon or says why it does not start")
	}
	return passed("all that the site needs are running")
}

func applied(ctx context.Context, site *racks.Site) Finding {
	changed, err := apply.Apply(ctx, site.Dir, apply.Options{DryRun: true, Changes: io.Discard})
	if err != nil {
		return failed(err, "correct what this names, then "+reapply)
	}
	if changed {
		return failed("the head differs from the site", "see how with `muster apply --dry-run`, then "+reapply)
	}
	return passed("the head matches the site")
}

func collector(ctx context.Context, _ *racks.Site) Finding {
	hosts, err := ganglia.Read(ctx)
	if err != nil {
		return failed(err, reapply)
	}
	return passed("gmond hears %d machines", len(hosts))
}

func monitor(_ context.Context, site *racks.Site) Finding {
	problems, err := nagios.Problems(site)
	if err != nil {
		return failed(err, reapply+"; if that does not help, read "+site.Platform.NagiosLog)
	}
	return passed("it is running, and knows of %d problems", len(problems))
}

func backups(_ context.Context, site *racks.Site) Finding {
	age, err := bacula.Age(site)
	if !site.Backup.Wanted() {
		return warned("the site has none", "set volumes or changer under [backup] in cluster.toml, then "+reapply)
	} else if err != nil {
		return failed(err, "run `muster backup run`, which says why a job fails")
	}
	return passed("every job has succeeded within %d hours", int(age.Hours())+1)
}
