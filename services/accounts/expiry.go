package accounts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/service"
	"muster/racks"
)

const cron = "/usr/sbin/cron"

// The head's time zone may differ from the site's by a part of an hour. A node has the site's.
// A node's clock may be wrong while it boots, so it looks again once cron starts.
const (
	headExpiryJob = `PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
*/15 * * * * root muster user expire --scheduler=%t %s
`
	nodeExpiryJob = `PATH=/usr/sbin:/usr/bin:/sbin:/bin
@reboot root sh /etc/muster/lock-expired
0 * * * * root sh /etc/muster/lock-expired
`
)

func hasExpiry(site *racks.Site) bool {
	for _, user := range site.Users {
		if user.Expires.Year != 0 {
			return true
		}
	}
	return false
}

func headExpiryFile(site *racks.Site) service.File {
	return service.File{Path: site.Platform.ExpiryFile, Data: fmt.Appendf([]byte(service.Banner), headExpiryJob, site.Services.Scheduler, shellescape.Quote(site.State.Dir))}
}

// LockExpired locks the head's accounts whose day has come, by the dates of the last apply, and lists all that are due.
// It reads only the site's State and Platform. The caller holds the lock on STATE.
func LockExpired(ctx context.Context, site *racks.Site, now time.Time, report func(string)) (due []string, err error) {
	recorded := logins{}
	_, errRecord := site.State.Logins().Read(&recorded)
	present, err := localAccounts()
	if err := errors.Join(errRecord, err); err != nil {
		return nil, err
	}
	due = slices.DeleteFunc(racks.SortedKeys(recorded), func(name string) bool {
		entry := recorded[name]
		return entry.LockAt == nil || now.Unix() < *entry.LockAt || present[name].id != entry.UID
	})
	return due, headSync{site, false, report}.updateLocks(ctx, recorded, due, now)
}
