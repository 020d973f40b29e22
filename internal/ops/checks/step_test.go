package checks

import (
	"encoding/json"
	"testing"

	"muster/racks"
	"muster/services/health"
	sge "muster/sge-port"
)

func TestRule(t *testing.T) {
	const alarm, warn = health.Alarm, health.Warn
	for _, c := range []struct {
		name, former              string
		passing, failing, percent int
		want                      string
	}{
		{"no node has run it", "", 0, 0, 50, ""},
		{"it has failed on its only node", "", 0, 1, 50, ""},
		{"a broken script", "", 0, 900, 50, warn},
		{"a new check finds bad nodes", "", 890, 10, 50, alarm},
		{"at the bound", alarm, 450, 450, 50, alarm},
		{"past it", alarm, 449, 451, 50, warn},
		{"just under it again", warn, 451, 449, 50, warn},
		{"well under it", warn, 675, 225, 50, alarm},
		{"a group of one", alarm, 0, 1, 50, alarm},
		{"one node is within any bound", alarm, 9, 1, 1, alarm},
		{"all its nodes are off", alarm, 0, 0, 50, alarm},
		{"set only to warn", alarm, 900, 0, 0, warn},
		{"set to have no bound", alarm, 0, 900, 100, alarm},
		{"but it must have passed somewhere", "", 0, 900, 100, ""},
	} {
		if got := rule(c.former, c.passing, c.failing, c.percent); got != c.want {
			t.Errorf("%s: %q, not %q", c.name, got, c.want)
		}
	}
}

func TestTally(t *testing.T) {
	own := racks.Checks{"all": {"gpu": {Name: "gpu", Version: "b"}, "new": {Name: "new", Version: "c"}}}
	nodes := []*racks.Node{{Name: "n1"}, {Name: "n2"}, {Name: "n3"}, {Name: "n4"}, {Name: "silent"}}
	got, _ := json.Marshal(tally(own, health.Rulings{"gpu:b": health.Alarm}, nodes, map[string]sge.CheckReport{
		"n1":    {Results: "gpu:b:pass", Faults: "ok"},
		"n2":    {Results: "gpu:b:alarm", Faults: "[full] /tmp is 99% full [check:gpu] no card"},
		"n3":    {Results: "gpu:a:warn [check:gpu] at 1:2:3 ok", Faults: "ok"},
		"n4":    {Results: "-", Faults: "ok"},
		"alien": {Results: "gpu:b:alarm"},
	}))
	want := `[{"name":"gpu","version":"a","state":"on trial","outdated":true,"passing":0,"failures":[{"node":"n3","alarm":false,"message":"at 1:2:3 ok"}]},` +
		`{"name":"gpu","version":"b","state":"in force","outdated":false,"passing":1,"failures":[{"node":"n2","alarm":true,"message":"no card"}]},` +
		`{"name":"new","version":"c","state":"on trial","outdated":false,"passing":0,"failures":[]}]`
	if string(got) != want {
		t.Error(string(got))
	}
}
