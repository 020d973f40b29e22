package bacula

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

var activeRow = regexp.MustCompile(`(?m)^ *(\d+) +(?:Back|Rest|Veri|Admi|Copy|Migr)\w* `)

// ActiveJobs gives the ids of the backups and restores that run or wait. It asks the director, since the catalog
// goes on listing a job that a crash ended.
func (d *Director) ActiveJobs(ctx context.Context) (ids []string, err error) {
	err = d.watch(ctx, func(ctx context.Context) error {
		out, err := d.send(ctx, ".status dir running")
		for _, row := range activeRow.FindAllStringSubmatch(out, -1) {
			ids = append(ids, row[1])
		}
		if err == nil && len(ids) == 0 && !strings.Contains(out, "No Jobs running") {
			return fmt.Errorf("the director does not say which jobs run: %s", lastLines(out))
		}
		return err
	})
	return ids, err
}

// Stop ends the director, so that no job starts. The next apply starts it.
func (d *Director) Stop(ctx context.Context) error {
	return stopDaemon(ctx, d.site.Platform, d.site.Platform.BaculaName(d.site.Platform.BaculaDirector))
}

// CheckLogins fails unless the director can log in to the two other daemons.
func (d *Director) CheckLogins(ctx context.Context) error {
	return d.watch(ctx, func(ctx context.Context) error {
		out, err := d.send(ctx, "status client=muster-fd", "status storage=muster-sd")
		if err == nil && (!strings.Contains(out, "muster-fd Version:") || !strings.Contains(out, "muster-sd Version:")) {
			return fmt.Errorf("the director cannot log in to the other daemons: %s", lastLines(out))
		}
		return err
	})
}
