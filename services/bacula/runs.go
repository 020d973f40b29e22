package bacula

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The values of a run's Status that muster acts on.
const (
	OK         = "ok"
	incomplete = "with errors" // some files could not be read or written
	running    = "running"
)

// Run is one run of a job, as the catalog has it.
type Run struct {
	ID     int       `json:"id"`
	Job    string    `json:"job"`
	Level  string    `json:"level"`
	Status string    `json:"status"`
	Start  time.Time `json:"start,omitzero"`
	Files  int64     `json:"files"`
	Bytes  int64     `json:"bytes"`
}

var (
	levels   = map[string]string{"F": "full", "D": "differential", "I": "incremental"}
	statuses = map[string]string{"T": OK, "W": incomplete, "E": "failed", "e": "failed", "f": "failed", "I": "failed", "A": "cancelled"}
	runRow   = regexp.MustCompile(`(\d+)\t([^\t]+)\t(.?)\t(.)\t([^\t]*)\t(\d+)\t(\d+)\t(\d+)\t`)
)

// runs uses the columns that every Bacula has, in every database.
func (d *Director) runs(ctx context.Context, condition string) ([]Run, error) {
	out, err := d.send(ctx, `.sql query="SELECT JobId,Name,Level,JobStatus,StartTime,JobFiles,JobBytes,JobErrors FROM Job WHERE `+condition+` ORDER BY JobId"`)
	runs := []Run{}
	for _, row := range runRow.FindAllStringSubmatch(out, -1) {
		run := Run{Job: row[2], Level: levels[row[3]], Status: cmp.Or(statuses[row[4]], running)}
		run.ID, _ = strconv.Atoi(row[1])
		run.Start, _ = time.ParseInLocation(time.DateTime, row[5], time.Local)
		run.Files, _ = strconv.ParseInt(row[6], 10, 64)
		run.Bytes, _ = strconv.ParseInt(row[7], 10, 64)
		if run.Status == OK && row[8] != "0" {
			run.Status = incomplete
		}
		runs = append(runs, run)
	}
	return runs, err
}

// List gives the backups that the catalog knows, oldest first.
func (d *Director) List(ctx context.Context) (runs []Run, err error) {
	err = d.watch(ctx, func(ctx context.Context) error {
		runs, err = d.runs(ctx, backupsOnly)
		return err
	})
	return runs, err
}

const backupsOnly = "Type='B'"

// Backup runs every job now, and waits. One that fails does not hold up the next.
func (d *Director) Backup(ctx context.Context, full bool) (runs []Run, err error) {
	err = d.watch(ctx, func(ctx context.Context) error {
		runs, err = d.backup(ctx, full)
		return err
	}, storage, client)
	return runs, err
}

func (d *Director) backup(ctx context.Context, full bool) (runs []Run, err error) {
	level := ""
	if full {
		level = " level=Full"
	}
	var faults []error
	for _, job := range d.jobs {
		if ctx.Err() != nil {
			return runs, ctx.Err()
		}
		d.say("backing up %s", strings.Join(job.Roots, " "))
		reply, err := d.send(ctx, "run job="+job.Name+level+" yes")
		if err != nil {
			return runs, err
		}
		run, err := d.await(ctx, reply)
		faults = append(faults, err)
		if run.ID != 0 {
			runs = append(runs, run)
		}
	}
	return runs, errors.Join(faults...)
}

var labelled = regexp.MustCompile(`Catalog record for Volume "([^"]+)", Slot \d+ +successfully created`)

// Label names the changer's blank tapes after their barcodes, and lists them. Bacula skips a tape that has a label.
func (d *Director) Label(ctx context.Context) (tapes []string, err error) {
	if d.site.Backup.Changer == "" {
		return nil, errors.New("the site has no changer, and disk volumes label themselves")
	}
	var out string
	err = d.watch(ctx, func(ctx context.Context) error {
		out, err = d.send(ctx, "label barcodes storage=muster-sd drive=0 pool=tapes", "yes")
		return err
	}, storage)
	for _, match := range labelled.FindAllStringSubmatch(out, -1) {
		tapes = append(tapes, match[1])
	}
	if err == nil && len(tapes) == 0 {
		err = fmt.Errorf("no tape was labelled: %s", lastLines(out))
	}
	return tapes, err
}
