package history

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"muster/racks"
)

// undoing is the change that the edit under way takes back, if any.
var undoing atomic.Int64

// Undo takes a change out of a site that is being edited through Edit, and keeps the later changes.
// Number 0 is the last change that is no undo and has not been undone, so that repeated undos go further back.
func Undo(site *racks.Site, number int) (Entry, error) {
	j, err := openJournal(site, false)
	if err != nil {
		return Entry{}, err
	}
	entry, err := j.choose(number)
	if err != nil {
		return entry, err
	}
	before, after, err := j.around(entry.Number)
	if err != nil {
		return entry, fmt.Errorf("change %d cannot be undone: %w", entry.Number, err)
	}
	now := j.last.text
	settings, conflicts := mergeSettings(before.Settings, after.Settings, now.Settings)
	nodes, more := mergeNodes(before.Nodes, after.Nodes, now.Nodes)
	conflicts = append(conflicts, more...)
	merged := racks.Text{Settings: settings, Nodes: nodes}
	if len(conflicts) == 0 && merged == now {
		return entry, fmt.Errorf("nothing of change %d is left in the site to undo", entry.Number)
	} else if len(conflicts) == 0 {
		if err := site.SetText(merged); err != nil {
			conflicts = []string{"without it, " + err.Error()}
		}
	}
	if len(conflicts) > 0 {
		return entry, conflictError(entry, conflicts)
	}
	undoing.Store(int64(entry.Number))
	return entry, nil
}

func conflictError(entry Entry, conflicts []string) error {
	const most = 10
	if len(conflicts) > most {
		conflicts = append(conflicts[:most], fmt.Sprintf("and %d more", len(conflicts)-most))
	}
	return fmt.Errorf("change %d (%s) conflicts with the site as it is now, and nothing was changed:\n  - %s\nUndo the later changes first, or edit the site; `muster history %[1]d` shows the old values",
		entry.Number, entry.Summary, strings.Join(conflicts, "\n  - "))
}

func (j *journal) choose(number int) (Entry, error) {
	all, errList := List(j.site)
	if number == 0 && errList != nil { // the damaged one may be the last
		return Entry{}, errList
	}
	for _, entry := range slices.Backward(all) {
		if entry.Number != number && (number != 0 || entry.Undoes != 0 || entry.UndoneBy != 0) {
			continue
		}
		switch {
		case entry.UndoneBy != 0:
			return entry, fmt.Errorf("change %d is undone already, by change %d; `muster undo %[2]d` brings it back", entry.Number, entry.UndoneBy)
		case entry.Kind == Rotation:
			return entry, fmt.Errorf("change %d (%s) cannot be undone: old secrets are not kept; `muster undo N` undoes another change", entry.Number, entry.Summary)
		case entry.Kind == Overlay:
			return entry, fmt.Errorf("change %d (%s) cannot be undone: overlays may hold keys, so their contents are not recorded; `muster undo N` undoes another change", entry.Number, entry.Summary)
		}
		return entry, nil
	}
	if number == 0 {
		return Entry{}, errors.New("there is no change to undo")
	}
	_, err := read(j.site, number)
	return Entry{}, err
}

// around gives the site as it was just before and after a change, by taking each later one out of the last snapshot.
func (j *journal) around(number int) (before, after racks.Text, err error) {
	before = j.last.text
	for n := j.last.Entry.Number; n >= number && err == nil; n-- {
		var entry stored
		if entry, err = read(j.site, n); err == nil {
			after = before
			before, err = j.revert(entry, after)
		}
	}
	return before, after, err
}

func (j *journal) revert(entry stored, after racks.Text) (racks.Text, error) {
	if entry.Kind == Gap {
		return after, fmt.Errorf("the record has a gap at %d", entry.Number)
	}
	if entry.Masked {
		entry.Patch = patch{}
		if found, err := exactFile(j.site, entry.Number).Read(&entry.Patch); err != nil {
			return after, err
		} else if !found {
			return after, fmt.Errorf("%s is missing", exactFile(j.site, entry.Number).Path)
		}
	}
	before, fits := entry.Patch.revert(after)
	if !fits {
		return after, fmt.Errorf("the record of change %d does not fit the changes after it", entry.Number)
	}
	return before, nil
}
