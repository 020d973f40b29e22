package bacula

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"muster/internal/service"
)

// warnOfPlainFileSystem warns because Bacula silently leaves out what a file system cannot hold.
func (d *Director) warnOfPlainFileSystem(dest string) {
	if _, err := unix.Getxattr(dest, "user.muster", nil); errors.Is(err, unix.EOPNOTSUPP) {
		d.say("the file system of %s has no extended attributes, so files restored there may lack those and their ACLs", dest)
	}
}

// RestoreHeadAttributes gives the head's files the ACLs and extended attributes that Install left out.
// Only the client can set them, so it restores the same backup once more. The scheduler must still be stopped.
func (d *Director) RestoreHeadAttributes(ctx context.Context, volumes *OfflineVolumes) error {
	if !volumes.skippedAttributes {
		return nil
	}
	d.say("restoring the ACLs and extended attributes of the head's files")
	err := d.watch(ctx, func(ctx context.Context) error { return d.restoreSession(ctx, volumes.head) }, storage, client)
	return errors.Join(err, giveToDaemons(ctx, d.site, d.data))
}

// restoreSession restores in place a job that the catalog does not know, since it was dumped before the job wrote anything.
func (d *Director) restoreSession(ctx context.Context, job session) error {
	bootstrap := filepath.Join(placesOf(d.site).Work, "head.bsr")
	defer func() { _ = os.Remove(bootstrap) }()
	text := fmt.Sprintf("Storage=\"muster-sd\"\n%sMediaType=\"%s\"\n", job.bootstrap(), settings{Site: d.site}.MediaType())
	if err := os.WriteFile(bootstrap, []byte(text), 0o600); err != nil {
		return err
	}
	if err := service.GiveTo(account, bootstrap); err != nil {
		return err
	}
	known, err := d.send(ctx, `.sql query="SELECT VolumeName FROM Media"`)
	if err != nil {
		return err
	}
	// Bacula reads only a volume that the catalog has. As an archive, it cannot be written meanwhile.
	if d.site.Backup.Volumes != "" && !strings.Contains(known, job.volume+"\t") {
		defer func() { _, _ = d.send(ctx, "delete volume="+job.volume+" yes") }() // the record, not the file
		if _, err := d.send(ctx, "add pool=head storage=muster-sd", "0", job.volume, "update volume="+job.volume+" volstatus=Archive"); err != nil {
			return err
		}
	}
	reply, err := d.send(ctx, fmt.Sprintf(`run job=restore bootstrap="%s" where=/ yes`, bootstrap))
	if err == nil {
		_, err = d.await(ctx, reply)
	}
	return err
}
