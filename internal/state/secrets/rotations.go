package secrets

import (
	"time"

	"muster/racks"
)

// Rotations is the record of `muster secrets rotate`. Its maps are by kind. The lock on the state directory guards it.
type Rotations struct {
	Finished   map[string]time.Time `json:"finished"`   // when it last ended
	Unfinished map[string]time.Time `json:"unfinished"` // when it was asked for
	// OfAll says that the unfinished kinds are what is left of a rotation of all of them.
	OfAll bool `json:"of_all"`
	// Changed is when a secret last got a new value. An older backup cannot serve the running nodes.
	Changed time.Time `json:"changed,omitzero"`
}

// ReadRotations gives an empty record for a site that has had none.
func ReadRotations(site *racks.Site) (rotations Rotations, err error) {
	_, err = site.State.Rotations().Read(&rotations)
	if rotations.Finished == nil {
		rotations.Finished = map[string]time.Time{}
	}
	if rotations.Unfinished == nil {
		rotations.Unfinished = map[string]time.Time{}
	}
	return rotations, err
}
