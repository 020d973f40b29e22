package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"muster/internal/state"
	"muster/netboot-image/download"
	"muster/netboot-image/vuxml"
	"muster/racks"
)

const (
	day = 24 * time.Hour

	// Nagios gives a check a minute, and runs it every two.
	downloadTimeout = 30 * time.Second
	refreshAfter    = 6 * time.Hour
	retryAfter      = time.Hour
	maxUnrefreshed  = 3 * day
)

// Source is a VuXML file, and how far it can be trusted to be current.
type Source struct {
	From       string `json:"from"`
	LastChange string `json:"last_change"`     // the day of its newest entry
	Stale      string `json:"stale,omitempty"` // why it may lack holes that are known by now
	// RefreshError is why the kept copy was used in place of a new one, or why a new one was not kept.
	RefreshError string `json:"refresh_error,omitempty"`

	database vuxml.Database
	saved    time.Time
}

func newSource(site *racks.Site, from string, text []byte, saved time.Time) (Source, error) {
	database, err := vuxml.Parse(text)
	if err != nil {
		return Source{}, fmt.Errorf("%s: %w", from, err)
	}
	source := Source{From: from, database: database, saved: saved}
	last := database.LastChange(saved)
	if last.IsZero() {
		source.Stale = "VuXML has no entry with a past date"
		return source, nil
	}
	source.LastChange = last.Format(time.DateOnly)
	if days := int(time.Since(last) / day); days > site.Audit.MaxAgeDays {
		source.Stale = fmt.Sprintf("VuXML is old: its newest entry is from %s, %d days ago", source.LastChange, days)
	}
	return source, nil
}

// ReadFile reads VuXML from a file.
func ReadFile(site *racks.Site, path string) (Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return Source{}, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return Source{}, err
	}
	text, err := vuxml.Unpack(file)
	if err != nil {
		return Source{}, fmt.Errorf("%s: %w", path, err)
	}
	return newSource(site, path, text, info.ModTime())
}

// Load reads the site's VuXML. If that is a URL it downloads it, and falls back on the copy in STATE.
// A caller that runs all day passes sparing, to download only now and then.
func Load(ctx context.Context, site *racks.Site, sparing bool) (Source, error) {
	if !site.Audit.Downloads() {
		return ReadFile(site, site.Audit.VuXML)
	}
	kept, keptErr := ReadFile(site, site.State.Audit("vuln.xml"))
	if sparing && keptErr == nil && isWithin(kept.saved, refreshAfter) {
		return kept, nil
	}
	var err error
	if sparing {
		err = recentFailure(site)
	}
	if err == nil {
		var fresh Source
		if fresh, err = refresh(ctx, site, kept); err == nil {
			return fresh, nil
		}
		_ = keep(site, failureFile, []byte(err.Error())) // without it, the next check only tries sooner
	}
	if errors.Is(keptErr, fs.ErrNotExist) {
		return Source{}, fmt.Errorf("there is no VuXML: %w; without the internet, give a file with --vuxml or audit.vuxml", err)
	} else if keptErr != nil {
		return Source{}, fmt.Errorf("there is no VuXML: %w; and %w", err, keptErr)
	}
	kept.RefreshError = fmt.Sprintf("using the copy of %s: %v", kept.saved.Format(time.DateTime), err)
	if kept.Stale == "" && !isWithin(kept.saved, maxUnrefreshed) {
		kept.Stale = "VuXML has not been refreshed since " + kept.saved.Format(time.DateOnly)
	}
	return kept, nil
}

func isWithin(then time.Time, limit time.Duration) bool { return time.Since(then).Abs() < limit }

// failureFile has the error of the last download, if that failed.
const failureFile = "failure"

func recentFailure(site *racks.Site) error {
	info, err := os.Lstat(site.State.Audit(failureFile))
	if err != nil || !info.Mode().IsRegular() || !isWithin(info.ModTime(), retryAfter) {
		return nil
	}
	cause, _ := os.ReadFile(site.State.Audit(failureFile))
	return errors.New(string(cause))
}

// refresh replaces the copy only with a whole file that is no older.
func refresh(ctx context.Context, site *racks.Site, kept Source) (Source, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	url := site.Audit.VuXML
	var packed bytes.Buffer
	if err := download.To(ctx, url, &packed, vuxml.MaxBytes); err != nil {
		return Source{}, err
	}
	text, err := vuxml.Unpack(&packed)
	if err != nil {
		return Source{}, fmt.Errorf("%s: %w", url, err)
	}
	fresh, err := newSource(site, url, text, time.Now())
	if err != nil {
		return Source{}, err
	} else if fresh.LastChange < kept.LastChange {
		return Source{}, fmt.Errorf("%s is older than the copy, which has an entry from %s", url, kept.LastChange)
	}
	if err := keep(site, "vuln.xml", text); err != nil {
		fresh.RefreshError = "no copy was kept: " + err.Error()
	}
	_ = os.Remove(site.State.Audit(failureFile))
	return fresh, nil
}

func keep(site *racks.Site, name string, data []byte) error {
	unlock, err := state.MakeAndLockDir(site.State.Audit())
	if err != nil {
		return err
	}
	defer unlock()
	return state.ReplaceFile(site.State.Audit(name), data, 0o644)
}
