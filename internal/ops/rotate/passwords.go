package rotate

import (
	"context"
	"fmt"
	"strings"

	"muster/services"
	"muster/services/bacula"
	"muster/services/console"
)

// backupPasswords restarts Bacula's daemons, which would end a job.
func (r *rotation) backupPasswords(ctx context.Context) error {
	if !r.site.Backup.Wanted() { // the store keeps them for the day that backups are on again
		return r.replaceOnHead(ctx)
	}
	director, err := bacula.Connect(r.site, services.Data(r.site), r.Say)
	if err == nil {
		err = r.ready(bacula.ServiceNames...)
	}
	if err == nil && !r.resumed {
		err = r.stopIfIdle(ctx, director)
	}
	if err == nil {
		err = r.replace(ctx, bacula.ServiceNames...)
	}
	if err == nil {
		err = director.CheckLogins(ctx)
	}
	if err != nil {
		return err
	}
	return r.retire(ctx)
}

// stopIfIdle stops the director first, so that no job starts while only some daemons have the new passwords.
func (r *rotation) stopIfIdle(ctx context.Context, director *bacula.Director) error {
	jobs, err := director.ActiveJobs(ctx)
	if err != nil {
		return err
	} else if len(jobs) > 0 && !r.Force {
		return fmt.Errorf("a backup or restore is in progress (job %s), so the passwords have not changed.\n"+
			"Run `muster secrets rotate %s` again once it has ended. With --force, it fails", strings.Join(jobs, ", "), r.name)
	} else if len(jobs) > 0 {
		r.Say("ending Bacula's job %s", strings.Join(jobs, ", "))
	}
	return director.Stop(ctx)
}

func (r *rotation) consoleCertificate(ctx context.Context) error {
	return r.replaceOnHead(ctx, console.Name)
}

// replaceOnHead is all that a secret needs which no node has.
func (r *rotation) replaceOnHead(ctx context.Context, services ...string) error {
	if err := r.ready(services...); err != nil {
		return err
	}
	if err := r.replace(ctx, services...); err != nil {
		return err
	}
	return r.retire(ctx)
}
