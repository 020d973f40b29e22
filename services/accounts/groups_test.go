package accounts

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"muster/racks"
)

// choose gives the gids of the projects, on a head with these groups and an image with those.
func choose(headGroups, imageGroups string, recorded projectGroups, projects map[string]int) (map[string]int, error) {
	reserved := ReservedIDs{byName: map[string][]reservedID{}, byID: map[int][]reservedID{}}
	reserved.add(parseReservedIDs(headGroups, "the head's group", false)...)
	reserved.add(parseReservedIDs(imageGroups, "the image's group", true)...)
	site := &racks.Site{}
	site.Users, site.Projects = map[string]racks.User{"ada": {UID: 5001}}, map[string]racks.Project{}
	for name := range projects {
		site.Projects[name] = racks.Project{}
	}
	gids := maps.Clone(projects)
	return gids, reserved.completeGIDs(site, recorded, gids)
}

func TestAChosenGIDIsFree(t *testing.T) {
	former := projectGroups{"old": {GID: 95013, FormerGIDs: []int{95014}}}
	gids, err := choose("a:x:95011:\n", "b:*:95012:\n", former, map[string]int{"astro": 0, "set": 95015})
	if err != nil || gids["astro"] != 95016 {
		t.Errorf("got %v, %v; want astro to pass over five numbers from 95011", gids, err)
	}
	many := map[string]int{}
	for i := range 2000 { // enough for names to start at the same number
		many[fmt.Sprint("project-", i*i)] = 0
	}
	gids, err = choose("", "", nil, many)
	seen := map[int]bool{}
	for _, gid := range gids {
		seen[gid] = true
	}
	if err != nil || len(seen) != len(many) || seen[0] {
		t.Errorf("%d projects got %d gids: %v", len(many), len(seen), err)
	}
}

func TestAProjectTakesNoOtherGroup(t *testing.T) {
	const head, image = "sudo:x:27:\nlab:x:1600:\ntwin:x:5001:\n", "munge:*:1700:\n"
	for _, c := range []struct {
		name string
		gid  int
		want string
	}{
		{"sudo", 0, "the name is that of the head's group sudo (27)"},
		{"munge", 0, "the name is that of the image's group munge"},
		{"lab", 1601, "set gid = 1600"},
		{"p", 1600, "its gid is that of the head's group lab"},
		{"p", 1700, "its gid is that of the image's group munge"},
		{"twin", 0, "its gid 5001 is that of the user ada"},
	} {
		if _, err := choose(head, image, nil, map[string]int{c.name: c.gid}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gave %v", c, err)
		}
	}
	if _, err := choose(head, image, projectGroups{"lab": {GID: 1600, Made: true}}, map[string]int{"renamed": 1600}); err != nil {
		t.Errorf("a renamed project cannot keep its gid: %v", err)
	}
}

func TestTooManyProjectsForNFS(t *testing.T) {
	site := &racks.Site{}
	site.Projects = map[string]racks.Project{"last": {Members: racks.List{"ada"}}}
	for i := range maxProjects {
		site.Projects[fmt.Sprint("p", i)] = racks.Project{Members: racks.List{"ada", "bob"}}
	}
	if got := Warnings(site); len(got) != 1 || !strings.HasSuffix(got[0], "gids: ada") {
		t.Errorf("warnings: %q", got)
	}
}
