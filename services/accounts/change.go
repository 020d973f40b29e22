package accounts

import (
	"fmt"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"

	"muster/racks"
)

// Change is what a command asks for a user. What is nil stays as it is.
type Change struct {
	FullName, Shell *string
	// Project is the default one, which the user joins.
	Project       *string
	Join, Leave   []string
	Expires       *toml.LocalDate
	Locked, Admin *bool
	// Keys replaces the user's keys, before the other two apply. RemoveKeys has fingerprints or comments.
	Keys                *[]string
	AddKeys, RemoveKeys []string
}

// Set changes a user, and names the settings that differ now.
func (d *Draft) Set(name string, change Change) (changed []string, err error) {
	old, err := d.user(name)
	if err != nil {
		return nil, err
	}
	user := old
	assign(&user.FullName, change.FullName)
	assign(&user.Shell, change.Shell)
	assign(&user.Expires, change.Expires)
	assign(&user.Locked, change.Locked)
	if slices.Contains(change.Leave, user.Project) {
		user.Project = ""
	}
	assign(&user.Project, change.Project)
	if user.Keys, err = change.keys(name, user.Keys); err != nil {
		return nil, err
	}
	if err := user.Check(name); err != nil {
		return nil, err
	}
	d.Users[name] = user
	for _, setting := range changedSettings(name, old, user) {
		changed = append(changed, setting.Key)
	}
	if change.Admin != nil {
		var differs bool
		if d.admins, differs = setListed(d.admins, name, *change.Admin); differs {
			changed = append(changed, "admin")
		}
	}
	join := change.Join
	if user.Project != "" {
		join = append(slices.Clone(join), user.Project)
	}
	moved, err := d.setProjects(name, join, change.Leave)
	if moved {
		changed = append(changed, "projects")
	}
	return changed, err
}

func assign[T any](setting, value *T) {
	if value != nil {
		*setting = *value
	}
}

func (d *Draft) setProjects(name string, join, leave []string) (changed bool, _ error) {
	for i, project := range slices.Concat(join, leave) {
		members, exists := d.members[project]
		if !exists {
			return changed, fmt.Errorf("the site has no project %.80q; add its table under [projects] in %s first", project, racks.SettingsFile)
		} else if i < len(join) && slices.Contains(leave, project) {
			return changed, fmt.Errorf("%s cannot both be in %s and leave it", name, project)
		}
		members, differs := setListed(members, name, i < len(join))
		d.members[project], changed = members, changed || differs
	}
	return changed, nil
}

func (c Change) keys(name string, old racks.List) (keys racks.List, _ error) {
	if c.Keys == nil && c.AddKeys == nil && c.RemoveKeys == nil {
		return old, nil
	}
	lines := []string(old)
	assign(&lines, c.Keys)
	places := map[string]int{}
	for _, line := range slices.Concat(lines, c.AddKeys) { // a key that comes again brings new options or a new comment
		fingerprint := ParseKey(line).Fingerprint
		if at, has := places[fingerprint]; has {
			keys[at] = line
		} else {
			places[fingerprint], keys = len(keys), append(keys, line)
		}
	}
	for _, unwanted := range c.RemoveKeys {
		count := len(keys)
		keys = slices.DeleteFunc(keys, func(line string) bool {
			key := ParseKey(line)
			return unwanted != "" && (key.Fingerprint == unwanted || key.Comment == unwanted)
		})
		if len(keys) == count {
			return nil, fmt.Errorf("the site has no key of %s with the fingerprint or comment %.80q; `muster user list --json` shows them", name, unwanted)
		}
	}
	if len(keys) == 0 {
		return nil, nil
	}
	return keys, nil
}

// HasExpired says whether the user's day has come.
func (d *Draft) HasExpired(name string, now time.Time) bool {
	day := d.Users[name].Expires
	return day != toml.LocalDate{} && !now.Before(day.AsTime(d.site.Zone()))
}
