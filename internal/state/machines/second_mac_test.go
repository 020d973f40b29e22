package machines

import (
	"testing"

	"muster/racks"
)

func TestAMachineIsFoundByItsSecondMAC(t *testing.T) {
	const a, b = "02:00:00:00:00:0a", "02:00:00:00:00:0b"
	site, err := racks.ParseNodes("name,ip,mac,second_mac\nnew,10.5.1.1," + b + "," + a + "\n")
	if err != nil {
		t.Fatal(err)
	}
	if got := newTracker(site, appliedMACs{"old": a}).Now(Machine{"old", a}); got != (Machine{"new", b}) {
		t.Errorf("after a swap of its MACs and a rename: %v", got)
	}
	if got := newTracker(site, appliedMACs{"old": a, "new": b}).Find(Machine{"old", a}); got != nil {
		t.Errorf("a removed node lives on as %s, which was there already", got.Name)
	}
}
