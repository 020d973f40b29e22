package bacula

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/sys/unix"
)

var (
	complaint = regexp.MustCompile(`(?i)(fatal error|error|warning): .*|(could not|cannot) .*`)
	// Bacula calls a job good although it could not save or set these.
	lostAttributes = regexp.MustCompile(`Warning: (\S+ )?(\w*(acl|xattr|extattr)\w* error on file|(Encountered|Had) \d+ (acl|xattr) errors|Can't restore (ACLs|Extended))`)
)

// outcome fails, with the cause, unless a job that has ended went well.
func (d *Director) outcome(ctx context.Context, ended Run) error {
	// The catalog has a job's status before its last script has run, and before its log is whole.
	log, err := d.send(ctx, fmt.Sprintf("wait jobid=%d", ended.ID), fmt.Sprintf("llist joblog jobid=%d", ended.ID))
	if err != nil {
		return err
	}
	job := fmt.Sprintf("job %d (%s)", ended.ID, ended.Job)
	complaints := strings.Join(complaint.FindAllString(log, 5), "\n\t")
	switch {
	case ended.Status == OK && lostAttributes.MatchString(log):
		return fmt.Errorf("%s copied the files, but not all of their ACLs and extended attributes:\n\t%s", job, complaints)
	case ended.Status == OK:
		return nil
	case d.site.Backup.Volumes != "" && (strings.Contains(log, "Out of freespace") || d.diskIsFull()):
		return fmt.Errorf("%s ended %s: the disk of %s is full; free some space, and the next backup will run", job, ended.Status, d.site.Backup.Volumes)
	}
	return fmt.Errorf("%s ended %s:\n\t%s", job, ended.Status, complaints)
}

// diskIsFull says whether the volumes' disk has less than Bacula 15 wants for a new volume. It then only asks an operator for one.
func (d *Director) diskIsFull() bool {
	const leastFreeBytes = 5_000_000
	var disk unix.Statfs_t
	return unix.Statfs(d.site.Backup.Volumes, &disk) == nil && float64(disk.Bavail)*float64(disk.Bsize) < leastFreeBytes
}
