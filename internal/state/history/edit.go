package history

import (
	"errors"
	"fmt"
	"io/fs"

	"muster/internal/state"
	"muster/racks"
)

// Warn hears of a change that could not be recorded. The change is saved all the same, since a full disk or a
// damaged record must not keep an admin from the site. A later command records it as a hand edit.
var Warn = func(error) {}

func warn(err error) {
	// Someone who may edit the site need not be able to write to STATE.
	if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, errOtherSite) {
		Warn(fmt.Errorf("the site's history is not up to date: %w", err))
	}
}

// Edit is racks.Edit, and records the change.
func Edit(dir string, change func(*racks.Site) error) error {
	return EditIf(dir, change, func(*racks.Site) error { return nil })
}

// EditIf is Edit, but approve sees the changed and checked site last, and may still refuse it.
func EditIf(dir string, change, approve func(*racks.Site) error) error {
	begin := func(site *racks.Site) error {
		undoing.Store(0)
		return change(site)
	}
	return racks.EditAndSave(dir, begin, func(site *racks.Site, edited racks.Text, save func() error) error {
		if err := approve(site); err != nil || edited == site.SavedText() {
			return err
		}
		var next *snapshot
		j, err := openJournal(site, false)
		if err == nil {
			next, err = j.prepare(edited, int(undoing.Load()))
		}
		if err := save(); err != nil {
			return err
		}
		if err == nil {
			err = j.commit(next)
		}
		warn(err)
		return nil
	})
}

// NoteHandEdits records what has been done to the site's files since the last entry.
func NoteHandEdits(site *racks.Site) {
	last, err := readSnapshot(site, lastSnapshot)
	if last != nil && !last.isOfAnother(site) && last.text == site.SavedText() && len(overlayChanges(last.Overlays, overlayPrints(site))) == 0 {
		return
	}
	if err == nil {
		err = noteUnderLock(site.Dir)
	}
	warn(err)
}

func noteUnderLock(dir string) error {
	unlock, err := state.LockDir(dir)
	if err != nil {
		return err
	}
	defer unlock()
	site, err := racks.Load(dir) // a command may have changed it meanwhile
	if err == nil {
		_, err = openJournal(site, true)
	}
	return err
}

// HasUnrecordedEdits says whether the site's two files differ from the last entry. Only who can write the record can tell.
func HasUnrecordedEdits(site *racks.Site) bool {
	last, _ := readSnapshot(site, lastSnapshot)
	return last != nil && !last.isOfAnother(site) && last.text != site.SavedText()
}
