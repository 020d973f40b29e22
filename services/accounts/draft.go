package accounts

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"muster/racks"
)

// Draft is a copy of the site's users that takes any number of changes. Save writes them in one pass over cluster.toml.
type Draft struct {
	site     *racks.Site
	Users    map[string]racks.User
	admins   racks.List
	members  map[string]racks.List // by project
	owners   map[int]string        // by uid
	reserved *ReservedIDs          // read for the first new user
	nextUID  int
}

// NewDraft starts from the site as it is.
func NewDraft(site *racks.Site) *Draft {
	d := &Draft{
		site: site, Users: map[string]racks.User{}, admins: slices.Clone(site.Access.Admins),
		members: map[string]racks.List{}, owners: map[int]string{}, nextUID: firstUID,
	}
	maps.Copy(d.Users, site.Users)
	for name, user := range site.Users {
		d.owners[user.UID] = name
	}
	for name, project := range site.Projects {
		d.members[name] = slices.Clone(project.Members)
	}
	return d
}

// Add makes a user. A zero uid is chosen.
func (d *Draft) Add(ctx context.Context, name string, uid int, change Change) (err error) {
	if d.site.NIS.Domain != "" {
		return fmt.Errorf("accounts come from the NIS domain %s: add %s there", d.site.NIS.Domain, name)
	} else if err := racks.CheckUserName(name); err != nil {
		return err
	} else if _, exists := d.Users[name]; exists {
		return fmt.Errorf("%s is a user already", name)
	} else if err := d.readReserved(ctx); err != nil {
		return err
	}
	if uid == 0 {
		if uid, err = d.reserved.uid(name, d.nextUID, d.owners); err != nil {
			return err
		} else if len(d.reserved.byName[name]) == 0 {
			d.nextUID = uid
		}
	}
	if owner := d.owners[uid]; owner != "" {
		return fmt.Errorf("uid %d is %s's already", uid, owner)
	}
	if err := cmp.Or(racks.User{UID: uid}.Check(name), d.reserved.Check(name, uid)); err != nil {
		return err
	}
	d.Users[name], d.owners[uid] = racks.User{UID: uid}, name
	_, err = d.Set(name, change)
	return err
}

func (d *Draft) readReserved(ctx context.Context) error {
	if d.reserved != nil {
		return nil
	}
	reserved, err := ReadReservedIDs(ctx, d.site)
	if err == nil {
		d.reserved = &reserved
	}
	return err
}

func (d *Draft) user(name string) (racks.User, error) {
	user, exists := d.Users[name]
	if !exists && d.site.NIS.Domain != "" {
		return user, fmt.Errorf("the site has no user %.80q; an account of the NIS domain %s is changed there", name, d.site.NIS.Domain)
	} else if !exists {
		return user, fmt.Errorf("the site has no user %.80q", name)
	}
	return user, nil
}

// Remove takes a user out of the site, its admins and its projects.
func (d *Draft) Remove(name string) error {
	if _, err := d.user(name); err != nil {
		return err
	}
	delete(d.Users, name)
	d.admins, _ = setListed(d.admins, name, false)
	for project, members := range d.members {
		d.members[project], _ = setListed(members, name, false)
	}
	return nil
}

func setListed(list racks.List, name string, listed bool) (_ racks.List, changed bool) {
	if at := slices.Index(list, name); at >= 0 && !listed {
		return slices.Delete(list, at, at+1), true
	} else if at < 0 && listed {
		return append(list, name), true
	}
	return list, false
}

// Save writes the draft into the site that is being edited.
func (d *Draft) Save() error {
	var settings []racks.Setting
	for _, name := range racks.SortedKeys(d.site.Users) {
		if _, kept := d.Users[name]; !kept {
			settings = append(settings, racks.Setting{Table: []string{"users"}, Key: name})
		}
	}
	for _, name := range racks.SortedKeys(d.Users) {
		settings = append(settings, changedSettings(name, d.site.Users[name], d.Users[name])...)
	}
	if !slices.Equal(d.admins, d.site.Access.Admins) {
		settings = append(settings, racks.Setting{Table: []string{"access"}, Key: "admins", Value: d.admins})
	}
	for _, name := range racks.SortedKeys(d.members) {
		if !slices.Equal(d.members[name], d.site.Projects[name].Members) {
			settings = append(settings, racks.Setting{Table: []string{"projects", name}, Key: "members", Value: d.members[name]})
		}
	}
	return d.site.SetSettings(settings)
}

// changedSettings takes out each key that goes back to its default.
func changedSettings(name string, old, updated racks.User) (settings []racks.Setting) {
	before, after := reflect.ValueOf(old), reflect.ValueOf(updated)
	for i := range after.NumField() {
		setting := racks.Setting{Table: []string{"users", name}, Key: after.Type().Field(i).Tag.Get("toml")}
		if !after.Field(i).IsZero() {
			setting.Value = after.Field(i).Interface()
		}
		if !reflect.DeepEqual(before.Field(i).Interface(), after.Field(i).Interface()) {
			settings = append(settings, setting)
		}
	}
	return settings
}
