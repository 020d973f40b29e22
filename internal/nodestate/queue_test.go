package nodestate

import (
	"testing"

	sge "muster/sge-port"
)

func TestTheWorstFlagNamesTheState(t *testing.T) {
	for flags, want := range map[sge.Flags]string{
		"": Busy, "a": Alarm, "A": Alarm, "ad": Drained, "S": Drained, "dE": Error, "c": Error, "adu": ExecdDown,
	} {
		if got := queueOf(sge.Host{Flags: flags, Jobs: []sge.Job{{}}}).word(false); got != want {
			t.Errorf("%q: got %s, want %s", flags, got, want)
		}
	}
	if got := queueOf(sge.Host{}).word(true); got != ExecdDown {
		t.Errorf("with its port closed: got %s", got)
	}
}
