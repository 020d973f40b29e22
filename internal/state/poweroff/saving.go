package poweroff

import "time"

// Saving is where a node that power saving has switched off stands. It is empty in anyone else's mark.
type Saving string

// The values of Saving.
const (
	Halting  Saving = "halting"
	Asleep   Saving = "asleep"
	Starting Saving = "starting"
)

// SavingMark is power saving's mark. A node that halts or starts may answer for as long as limit.
func SavingMark(phase Saving, reason string, now time.Time, limit time.Duration) Mark {
	mark := Mark{Since: now, By: "power saving", Reason: reason, Saving: phase}
	if phase != Asleep {
		mark.Until = now.Add(limit)
	}
	return mark
}

// Outlasts says that the mark holds although the node shows life, since it is on its way down, or up and not yet ready for jobs.
func (m Mark) Outlasts(execdAnswers bool) bool {
	return time.Now().Before(m.Until) && (m.Saving == Halting || !execdAnswers)
}
