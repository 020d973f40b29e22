package powersave

import (
	"maps"
	"testing"
	"time"
)

func TestSleepIsSharedAmongItsDays(t *testing.T) {
	kept := record{Days: map[string]Day{}}
	from := time.Date(2027, 1, 30, 23, 30, 0, 0, time.Local)
	kept.addSleep(from, from.Add(25*time.Hour), 2, 16)
	kept.addSleep(from, from.Add(-time.Hour), 2, 16) // the clock was set back
	want := map[string]Day{"2027-01-30": {NodeHours: 1, CoreHours: 8}, "2027-01-31": {NodeHours: 48, CoreHours: 384}, "2027-02-01": {NodeHours: 1, CoreHours: 8}}
	if !maps.Equal(kept.Days, want) {
		t.Errorf("got %v, want %v", kept.Days, want)
	}
}
