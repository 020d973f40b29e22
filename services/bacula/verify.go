package bacula

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"muster/internal/state"

	"golang.org/x/sys/unix"
)

// maxSampleBytes keeps one huge file from filling the state directory.
const maxSampleBytes = 256 << 20

// Verify restores up to count random files of each job and compares them with the originals. It draws them
// from the disk, not from the catalog, so it also finds a file that was never saved. It gives how many agreed.
// Old backups that agree are not enough: it also fails if a job's last run failed, or its backup is stale.
func (d *Director) Verify(ctx context.Context, count int) (agreed int, err error) {
	err = d.watch(ctx, func(ctx context.Context) error {
		agreed, err = d.verifyEachJob(ctx, count)
		return err
	}, storage, client)
	return agreed, err
}

func (d *Director) verifyEachJob(ctx context.Context, count int) (agreed int, err error) {
	runs, err := d.runs(ctx, backupsOnly)
	if err != nil {
		return 0, err
	}
	unlock, err := state.LockDir(d.site.State.Backup())
	if err != nil {
		return 0, err
	}
	defer unlock()
	scratch := placesOf(d.site).Scratch
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return 0, err
	}
	var faults []error
	for _, job := range d.jobs {
		good, last := latestRuns(runs, job)
		if good.Start.IsZero() {
			faults = append(faults, fmt.Errorf("%s has no good backup: run `muster backup run`", job.Name))
			continue
		}
		if last.ID != good.ID {
			faults = append(faults, fmt.Errorf("the last backup of %s, job %d, ended %s, and the last good one is from %s: run `muster backup run`",
				job.Name, last.ID, last.Status, good.Start.Format(time.DateTime)))
		} else if ended, found := lastSuccess(d.site, job); found {
			faults = append(faults, checkAge(d.site, job, time.Since(ended)))
		}
		same, err := d.verify(ctx, job, good.Start, count, scratch)
		agreed, faults = agreed+same, append(faults, err)
	}
	if err := errors.Join(faults...); err != nil || agreed > 0 {
		return agreed, err
	}
	return 0, errors.New("nothing was verified: every file has changed since the last backup")
}

// latestRuns gives the job's last run that can be restored from, and its last that has ended.
func latestRuns(runs []Run, job Job) (good, last Run) {
	for _, run := range runs {
		if run.Job != job.Name || run.Status == running {
			continue
		}
		last = run
		if run.Status == OK || run.Status == incomplete {
			good = run
		}
	}
	return good, last
}

func (d *Director) verify(ctx context.Context, job Job, started time.Time, count int, scratch string) (agreed int, err error) {
	paths := sample(ctx, job, started, count)
	if _, err := d.restore(ctx, job, paths, scratch, time.Time{}); err != nil {
		return 0, err
	}
	var faults []error
	for _, path := range paths {
		if ctx.Err() != nil {
			break
		}
		original, err := fingerprint(path)
		if err != nil || changedSince(path, started) {
			continue
		}
		restored, err := fingerprint(filepath.Join(scratch, path))
		switch {
		case err == nil && restored == original:
			agreed++
		case mayHaveMoved(job, path, started) && (err != nil || restored.modified != original.modified):
		case err != nil:
			faults = append(faults, fmt.Errorf("%q is not in the backup", path))
		default:
			faults = append(faults, fmt.Errorf("%q differs from its backup", path))
		}
	}
	if ctx.Err() != nil {
		return agreed, ctx.Err()
	}
	d.say("%s: %d of %d files agree", job.Name, agreed, agreed+len(faults))
	return agreed, errors.Join(faults...)
}

// sample draws evenly from the files that have not changed since the backup began.
func sample(ctx context.Context, job Job, started time.Time, count int) (paths []string) {
	seen := 0
	for _, root := range job.Roots {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if ctx.Err() != nil {
				return fs.SkipAll
			}
			if err == nil && entry.IsDir() && inAny(path, job.Except) {
				return fs.SkipDir
			}
			if err != nil || !entry.Type().IsRegular() || inAny(path, job.Except) || !nameable(path) || changedSince(path, started) {
				return nil
			}
			if info, err := entry.Info(); err != nil || info.Size() > maxSampleBytes {
				return nil
			}
			seen++
			if len(paths) < count {
				paths = append(paths, path)
			} else if i := rand.IntN(seen); i < count {
				paths[i] = path
			}
			return nil
		})
	}
	return paths
}

// changedSince goes by the inode's change time, which no program can set back.
func changedSince(path string, since time.Time) bool {
	var status unix.Stat_t
	return unix.Lstat(path, &status) != nil || !time.Unix(status.Ctim.Unix()).Before(since)
}

// mayHaveMoved says whether a directory above the file could have been renamed, which leaves no trace on the file.
func mayHaveMoved(job Job, path string, since time.Time) bool {
	for dir := filepath.Dir(path); inAny(filepath.Dir(dir), job.Roots); dir = filepath.Dir(dir) {
		if changedSince(dir, since) && changedSince(filepath.Dir(dir), since) {
			return true
		}
	}
	return false
}

// fileSummary is what must be equal in a file and its restored copy.
type fileSummary struct {
	sum      string
	mode     fs.FileMode
	uid, gid uint32
	modified int64
}

func fingerprint(path string) (fileSummary, error) {
	// A user may put a link or a pipe in the file's place meanwhile.
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return fileSummary{}, err
	}
	defer func() { _ = file.Close() }()
	var status unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &status); err != nil {
		return fileSummary{}, err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, io.LimitReader(file, status.Size))
	return fileSummary{string(hash.Sum(nil)), fs.FileMode(status.Mode).Perm(), status.Uid, status.Gid, time.Unix(status.Mtim.Unix()).Unix()}, err
}
