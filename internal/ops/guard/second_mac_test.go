package guard

import (
	"fmt"
	"maps"
	"testing"

	"muster/netboot-image/nodeconf"
	"muster/racks"
)

func TestEitherMACIsTheSameMachine(t *testing.T) {
	const a, b, c, d = "02:00:00:00:00:0a", "02:00:00:00:00:0b", "02:00:00:00:00:0c", "02:00:00:00:00:0d"
	live := &inForce{macs: map[string]string{"n1": a, "n2": c}, secondMACs: map[string]string{"n1": b}}
	live.Nodes = map[string]nodeconf.ServedNode{"n1": {Address: "10.5.1.1"}, "n2": {Address: "10.5.1.2"}}
	const n2 = "n2,10.5.1.2," + c
	for _, test := range []struct {
		name, rows string
		want       map[string]string
	}{
		{"swapped", fmt.Sprintf("n1,10.5.1.1,%s,%s\n%s", b, a, n2), nil},
		{"the first is dropped", fmt.Sprintf("n1,10.5.1.1,%s\n%s", b, n2), nil},
		{"the second is dropped", fmt.Sprintf("n1,10.5.1.1,%s\n%s", a, n2), nil},
		{"swapped and renamed", fmt.Sprintf("x,10.5.1.9,%s,%s\n%s", b, a, n2), map[string]string{"n1": "rename n1 to x"}},
		{"a new first", fmt.Sprintf("n1,10.5.1.1,%s,%s\n%s", d, b, n2), map[string]string{"n1": "give n1 the MAC " + d}},
		{"two nodes were one", fmt.Sprintf("n1,10.5.1.1,%s,%s", a, c), map[string]string{"n2": "remove n2"}},
	} {
		site, err := racks.ParseNodes("name,ip,mac,second_mac\n" + test.rows + "\n")
		if err != nil {
			t.Fatal(err)
		}
		if got := live.compare(site).nodes; !maps.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}
