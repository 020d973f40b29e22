package history

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"muster/racks"
)

// The record keeps the newest changes within both limits, and always the last one.
const (
	maxEntries = 1000
	maxBytes   = 64 << 20
)

// Listing the record costs more than adding to it, so it is pruned only after a large entry and every so often.
const (
	pruneEvery = 50
	largeEntry = 16 << 10
)

// thisRun tells this process's changes from others'. A command that saves the site several times makes one entry.
var thisRun = rand.Text()

var errOtherSite = errors.New("the history in STATE is that of another copy of the site")

// journal is the record, for a process that holds the lock on the site.
type journal struct {
	site *racks.Site
	last *snapshot
}

// openJournal brings the record up to the site as it was read. The record is of the site that was last applied.
func openJournal(site *racks.Site, applying bool) (*journal, error) {
	if err := site.State.MakeHistory(); err != nil {
		return nil, err
	}
	last, errLast := readSnapshot(site, lastSnapshot)
	next, errNext := readSnapshot(site, nextSnapshot)
	if err := cmp.Or(errLast, errNext); err != nil {
		return nil, err
	}
	if last.isOfAnother(site) {
		if !applying {
			return nil, fmt.Errorf("%w: %s", errOtherSite, last.Dir)
		} else if err := last.writeLast(site); err != nil {
			return nil, err
		}
	}
	j, text := &journal{site, last}, site.SavedText()
	if last != nil && next != nil && (next.text == text || j.has(last.Entry.Number+1)) {
		if err := j.commit(next); err != nil {
			return nil, err
		}
	}
	if j.last == nil || j.has(j.last.Entry.Number+1) {
		return j, j.begin(text)
	}
	if prints := overlayPrints(site); len(overlayChanges(j.last.Overlays, prints)) > 0 {
		if err := j.add(&snapshot{Entry: j.following(Overlay), Overlays: prints, text: j.last.text}); err != nil {
			return nil, err
		}
	}
	if j.last.text == text {
		return j, nil
	}
	return j, j.add(&snapshot{Entry: j.following(ByHand), Overlays: j.last.Overlays, text: text})
}

func (j *journal) has(number int) bool {
	_, err := os.Stat(entryFile(j.site, number).Path)
	return err == nil
}

func (j *journal) following(kind string) Entry {
	entry := newEntry(kind)
	entry.Number = j.last.Entry.Number + 1
	return entry
}

// begin takes the site as it is for the start of the record, or for the far side of a gap.
func (j *journal) begin(text racks.Text) error {
	earlier, err := numbers(j.site)
	if err != nil {
		return err
	}
	j.last = &snapshot{Overlays: overlayPrints(j.site), text: text}
	if len(earlier) == 0 {
		return j.last.writeLast(j.site)
	}
	j.last.Entry.Number = slices.Max(earlier)
	return j.add(&snapshot{Entry: j.following(Gap), Overlays: j.last.Overlays, text: text})
}

func (j *journal) add(next *snapshot) error {
	if err := next.writeNext(j.site); err != nil {
		return err
	}
	return j.commit(next)
}

// prepare notes the change that this process is about to save.
func (j *journal) prepare(edited racks.Text, undoes int) (*snapshot, error) {
	next := &snapshot{Entry: j.last.Entry, Run: thisRun, Saves: j.last.Saves + 1, Overlays: j.last.Overlays, text: edited}
	if j.last.Run != thisRun || undoes != 0 || j.last.Entry.Undoes != 0 {
		next.Entry = j.following(ByCommand)
		next.Entry.Undoes, next.Saves = undoes, 1
	}
	return next, next.writeNext(j.site)
}

// commit puts next on record. It may be run again after a kill.
func (j *journal) commit(next *snapshot) error {
	if next.syncing != nil {
		if err := next.syncing.Wait(); err != nil {
			return err
		}
	}
	entry, before := stored{Entry: next.Entry, Saves: next.Saves}, j.last.text
	if entry.Number == j.last.Entry.Number { // the entry grows
		earlier, err := read(j.site, entry.Number)
		if err == nil {
			before, err = j.revert(earlier, before)
		}
		if err != nil || earlier.Saves == next.Saves { // it is damaged, or had grown before a kill
			return j.advance(next)
		}
	}
	exact := entry.describe(before, next.text)
	switch entry.Kind {
	case Overlay:
		entry.Overlays = overlayChanges(j.last.Overlays, next.Overlays)
		entry.Summary = abridge(strings.Join(entry.Overlays, ", "), maxSummary)
	case Rotation:
		entry.Summary = next.Entry.Summary
	case Gap:
		entry.Summary = "the copy of the site as last recorded was lost, so changes up to here may be missing"
	}
	if entry.Masked {
		if err := exactFile(j.site, entry.Number).Write(exact); err != nil {
			return err
		}
	}
	file := entryFile(j.site, entry.Number)
	file.Mode = j.entryMode()
	if err := file.Write(entry); err != nil {
		return err
	}
	if err := j.advance(next); err != nil {
		return err
	}
	if entry.Number%pruneEvery == 0 || j.sizeOf(entry.Number) > largeEntry {
		return j.prune(maxEntries-pruneEvery, maxBytes-pruneEvery*largeEntry)
	}
	return nil
}

func (j *journal) advance(next *snapshot) error {
	j.last = next
	return os.Rename(j.site.State.Undo(nextSnapshot), j.site.State.Undo(lastSnapshot))
}

// entryMode lets others read an entry only if they can read the site.
func (j *journal) entryMode() fs.FileMode {
	for _, name := range []string{".", racks.SettingsFile, racks.NodesFile} {
		if info, err := os.Stat(filepath.Join(j.site.Dir, name)); err != nil || info.Mode()&0o004 == 0 {
			return 0o600
		}
	}
	return 0o644
}

func (j *journal) sizeOf(number int) (size int64) {
	for _, path := range []string{entryFile(j.site, number).Path, exactFile(j.site, number).Path} {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size
}

func (j *journal) prune(entries int, bytes int64) error {
	all, err := numbers(j.site)
	for age, number := range slices.Backward(all) {
		bytes -= j.sizeOf(number)
		if newer := len(all) - 1 - age; newer > 0 && (newer >= entries || bytes < 0) {
			err = errors.Join(err, exactFile(j.site, number).Remove(), entryFile(j.site, number).Remove())
		}
	}
	return err
}
