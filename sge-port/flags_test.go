package sge

import "testing"

func TestANodeHasTheFlagsOfItsQueues(t *testing.T) {
	for want, queues := range map[Flags][]Flags{"": {"d", "", "Eo"}, "d": {"d", "d", "o"}, "E": {"s", "E"}, "aud": {"aud", "aud"}, "o": {"o"}} {
		if got := together(queues); got != want {
			t.Errorf("%q together are %q, want %q", queues, got, want)
		}
	}
}
