// Package history records each change to the site, and works out how to undo one. docs/history.md is its manual.
//
// The record, in STATE/history, has a file for each change and holds no secret. The private directory has what undo
// needs beside that: the site as last recorded, and the exact lines of a change whose secrets the record masks.
// The lock on the site guards both. Nothing is written into the site's directory.
package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/state"
	"muster/racks"
)

// The values of an Entry's Kind.
const (
	ByCommand = "command"
	ByHand    = "hand edit"
	// Overlay is a hand edit under overlays/. Those files may be keys, so only their names are recorded.
	Overlay = "overlay"
	// Rotation is a change of secrets, of which only the kind is recorded.
	Rotation = "rotation"
	// Gap stands where the site as last recorded was lost, so that what changed is unknown.
	Gap = "gap"
)

// Entry is one change. For a hand edit, its user, time and command are those that found it.
type Entry struct {
	Number  int       `json:"number"`
	Time    time.Time `json:"time"`
	User    string    `json:"user"`    // the person, behind sudo, doas or su
	Account string    `json:"account"` // that the command ran as
	Command string    `json:"command"`
	Kind    string    `json:"kind"`
	Summary string    `json:"summary"`
	Undoes  int       `json:"undoes,omitempty"`
	// UndoneBy is not stored: List works it out.
	UndoneBy int `json:"undone_by,omitempty"`
}

// stored is an entry's file.
type stored struct {
	Entry
	Patch    patch    `json:"patch"`
	Saves    int      `json:"saves,omitempty"` // see snapshot
	Masked   bool     `json:"masked,omitempty"`
	Overlays []string `json:"overlays,omitempty"` // each as "added PATH", or the like
}

// Check finds an entry that has lost a part.
func (s stored) Check() error {
	if s.Number < 1 || s.Kind == "" {
		return errors.New("its number or its kind is missing")
	}
	return nil
}

func entryFile(site *racks.Site, number int) state.File {
	return state.File{Path: site.State.History(fmt.Sprint(number, ".json")), WithoutIt: "neither this change nor an earlier one can be undone"}
}

func exactFile(site *racks.Site, number int) state.File {
	file := entryFile(site, number)
	file.Path, file.Mode = site.State.Undo(fmt.Sprint(number, ".json")), 0o600
	return file
}

// numbers lists the entries that are on record, oldest first.
func numbers(site *racks.Site) (found []int, err error) {
	files, err := os.ReadDir(site.State.History())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if number, _ := strconv.Atoi(strings.TrimSuffix(file.Name(), ".json")); number > 0 {
			found = append(found, number)
		}
	}
	slices.Sort(found)
	return found, err
}

func read(site *racks.Site, number int) (entry stored, err error) {
	found, err := entryFile(site, number).Read(&entry)
	if err == nil && !found {
		err = fmt.Errorf("change %d is not on record; `muster history` lists those that are", number)
	}
	return entry, err
}

// List gives the changes, oldest first. An entry that cannot be read is left out, and named by the error.
func List(site *racks.Site) ([]Entry, error) {
	all, err := numbers(site)
	entries, faults := []Entry{}, []error{err}
	for _, number := range all {
		var entry stored
		if found, err := entryFile(site, number).Read(&entry); errors.Is(err, fs.ErrPermission) {
			return nil, err
		} else if err != nil {
			faults = append(faults, err)
		} else if found {
			entries = append(entries, entry.Entry)
		}
	}
	// An undo that was itself undone counts for nothing.
	undoneBy := map[int]int{}
	for i, entry := range slices.Backward(entries) {
		entries[i].UndoneBy = undoneBy[entry.Number]
		if entries[i].UndoneBy == 0 && entry.Undoes != 0 {
			undoneBy[entry.Undoes] = entry.Number
		}
	}
	return entries, errors.Join(faults...)
}

// Detail is an entry with its difference, as `diff -U0` would print it.
type Detail struct {
	Entry
	Diff string `json:"diff"`
}

// Get gives one change.
func Get(site *racks.Site, number int) (Detail, error) {
	entry, err := read(site, number)
	if err != nil {
		return Detail{}, err
	}
	all, _ := List(site) // damage to another entry is no reason to hide this one
	if i := slices.IndexFunc(all, func(listed Entry) bool { return listed.Number == number }); i >= 0 {
		entry.Entry = all[i]
	}
	diff := entry.Patch.Settings.unified(racks.SettingsFile) + entry.Patch.Nodes.unified(racks.NodesFile)
	for _, line := range entry.Overlays {
		diff += line + "\n"
	}
	return Detail{entry.Entry, diff}, nil
}
