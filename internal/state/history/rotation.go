package history

import (
	"muster/internal/state"
	"muster/racks"
)

// NoteRotation records a step of a rotation of secrets. The summary must hold no secret.
func NoteRotation(dir, summary string) { warn(noteRotation(dir, summary)) }

func noteRotation(dir, summary string) error {
	unlock, err := state.LockDir(dir)
	if err != nil {
		return err
	}
	defer unlock()
	site, err := racks.Load(dir)
	if err != nil {
		return err
	}
	j, err := openJournal(site, true)
	if err != nil {
		return err
	}
	entry := j.following(Rotation)
	entry.Summary = abridge(summary, maxSummary)
	return j.add(&snapshot{Entry: entry, Overlays: j.last.Overlays, text: j.last.text})
}
