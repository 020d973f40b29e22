package bacula

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"muster/racks"
)

// lastSuccess gives the time at which a job last ended well, if it ever has.
func lastSuccess(site *racks.Site, job Job) (time.Time, bool) {
	stamp, err := os.Stat(filepath.Join(placesOf(site).Stamps, job.Name))
	if err != nil {
		return time.Time{}, false
	}
	return stamp.ModTime(), true
}

// lastGoodBackups is what can be said with no daemon.
func lastGoodBackups(site *racks.Site) string {
	var times []string
	for _, job := range jobsOf(site, nil) {
		when := "never"
		if ended, found := lastSuccess(site, job); found {
			when = ended.Format(time.DateTime)
		}
		times = append(times, job.Name+" "+when)
	}
	return "the last good backups: " + strings.Join(times, ", ")
}

func checkAge(site *racks.Site, job Job, age time.Duration) error {
	if age.Hours() > float64(site.Backup.StaleHours) {
		return fmt.Errorf("the last good backup of %s is %d hours old", job.Name, int(age.Hours()))
	}
	return nil
}

// Age gives the time since the job that has gone longest without success, and fails if that is too long.
// It asks no daemon, so that Nagios can call it with no password, and when Bacula is down.
func Age(site *racks.Site) (oldest time.Duration, err error) {
	if !site.Backup.Wanted() {
		return 0, errNoBackups
	}
	var stale []string
	for _, job := range jobsOf(site, nil) {
		ended, found := lastSuccess(site, job)
		if !found {
			stale = append(stale, job.Name+" has no good backup")
			continue
		}
		age := time.Since(ended)
		oldest = max(oldest, age)
		if err := checkAge(site, job, age); err != nil {
			stale = append(stale, err.Error())
		}
	}
	if len(stale) > 0 {
		return oldest, errors.New("stale: " + strings.Join(stale, ", "))
	}
	return oldest, nil
}

// HeadSaved gives the time at which the secrets were last backed up, which is zero if they never were.
func HeadSaved(site *racks.Site) time.Time {
	ended, _ := lastSuccess(site, Job{Name: HeadJob})
	return ended
}
