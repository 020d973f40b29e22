package accounts

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"muster/racks"
)

// Chosen gids lie above every uid, and so every user's own group, and above Grid Engine's gid_range.
// They end where Debian's subordinate ids start.
const (
	firstGID = 70000
	gidCount = 30000
)

// projectGroup is what muster remembers of a project's group. It outlives the project, whose files may be anywhere.
type projectGroup struct {
	GID        int   `json:"gid"`
	FormerGIDs []int `json:"former_gids,omitempty"`
	// Made says that muster made the group on the head. It deletes no other.
	Made bool `json:"made,omitempty"`
	// Added are the members whom muster put into it there.
	Added []string `json:"added,omitempty"`
}

// projectGroups is keyed by name.
type projectGroups map[string]projectGroup

// Check finds an entry that has lost its number.
func (p projectGroups) Check() error {
	for name, group := range p {
		if !racks.IsProjectGID(group.GID) {
			return fmt.Errorf("the group %q has the gid %d", name, group.GID)
		}
	}
	return nil
}

func readProjectGroups(site *racks.Site) (projectGroups, error) {
	groups := projectGroups{}
	_, err := site.State.ProjectGroups().Read(&groups)
	return groups, err
}

func localGroups() (map[string]reservedID, error) {
	text, err := os.ReadFile("/etc/group")
	return byName(parseReservedIDs(string(text), "the head's group", false)), err
}

// projectGIDs gives each project's gid: the site's, or else the one that it has had, or that of the head's group of that name, or a new one.
func projectGIDs(ctx context.Context, site *racks.Site) (map[string]int, error) {
	if len(site.Projects) == 0 {
		return nil, nil
	}
	recorded, errRecord := readProjectGroups(site)
	local, err := localGroups()
	if err := errors.Join(errRecord, err); err != nil {
		return nil, err
	}
	gids, settled := map[string]int{}, true
	for name, project := range site.Projects {
		if gids[name] = project.GID; project.GID == 0 {
			gids[name] = recorded[name].GID
		}
		settled = settled && gids[name] != 0 && gids[name] == recorded[name].GID && gids[name] == local[name].id
	}
	var reserved ReservedIDs // a site whose groups are all made need not look at the head's directory and the images
	if !settled {
		if reserved, err = readSystemIDs(ctx, site); err != nil {
			return nil, err
		}
	}
	if err := reserved.completeGIDs(site, recorded, gids); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(site.Dir, racks.SettingsFile), err)
	}
	return gids, nil
}

// completeGIDs checks the gids that are known, and chooses those that are 0.
func (r ReservedIDs) completeGIDs(site *racks.Site, recorded projectGroups, gids map[string]int) error {
	owners := map[int]string{}
	for name, user := range site.Users {
		owners[user.UID] = "the user " + name
	}
	names := racks.SortedKeys(gids)
	for _, name := range names {
		for _, held := range r.byName[name] {
			if gids[name] == 0 && held.isGroup {
				gids[name] = held.id
			}
		}
		if err := r.checkProject(site, recorded, name, gids[name]); err != nil {
			return fmt.Errorf("projects.%s: %w", name, err)
		} else if owner := owners[gids[name]]; gids[name] != 0 && owner != "" {
			return fmt.Errorf("projects.%s: its gid %d is that of %s too", name, gids[name], owner)
		}
		owners[gids[name]] = "the project " + name
	}
	for name, group := range recorded {
		for _, gid := range append(group.FormerGIDs, group.GID) {
			owners[gid] = name
		}
	}
	for _, name := range names {
		// The search starts from the name, so that a project gets the same gid on a draft of the site, or if the record is lost.
		start := int(crc32.ChecksumIEEE([]byte(name)) % gidCount)
		for tried := 0; gids[name] == 0; tried++ {
			if gid := firstGID + (start+tried)%gidCount; tried == gidCount {
				return fmt.Errorf("projects.%s: every gid from %d to %d is taken; set its gid", name, firstGID, firstGID+gidCount-1)
			} else if owners[gid] == "" && len(r.byID[gid]) == 0 {
				gids[name], owners[gid] = gid, name
			}
		}
	}
	return nil
}

// checkProject refuses a project that would get another group's name, number or files.
func (r ReservedIDs) checkProject(site *racks.Site, recorded projectGroups, name string, gid int) error {
	// muster renumbers its own group, and deletes it once its project has gone.
	isOurs := func(held reservedID) bool { return recorded[held.name].Made && recorded[held.name].GID == held.id }
	for _, held := range r.byName[name] {
		if held.exclusive || held.isGroup && (!racks.IsProjectGID(held.id) || r.local[name].gid == held.id) {
			return fmt.Errorf("the name is that of %s; give the project another", held)
		} else if held.isGroup && held.id != gid && !isOurs(held) {
			return fmt.Errorf("it has the gid %d, but there is %s; set gid = %d to use that", gid, held, held.id)
		}
	}
	for _, held := range r.byID[gid] {
		_, stays := site.Projects[held.name]
		if gid != 0 && held.name != name && (held.exclusive || held.isGroup && (stays || !isOurs(held))) {
			return fmt.Errorf("its gid is that of %s; set another", held)
		}
	}
	return nil
}
