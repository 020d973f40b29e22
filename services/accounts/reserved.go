package accounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"muster/internal/command"
	"muster/internal/service"
	"muster/internal/state"
	"muster/racks"
)

// firstUID leaves the numbers from 1000 to accounts that are made on the head by hand.
const firstUID = 5000

// reservedID is a name and a number that are in use outside the site.
type reservedID struct {
	name string
	id   int
	what string // such as "the head's account"
	// exclusive is set if no user may have the name, even with the same number.
	exclusive       bool
	gid             int    // of an account
	fullName, shell string // of an account
	isGroup         bool
	members         []string // of a group
}

func (r reservedID) String() string { return fmt.Sprintf("%s %s (%d)", r.what, r.name, r.id) }

// parseReservedIDs reads a password or group file.
func parseReservedIDs(text, what string, exclusive bool) (found []reservedID) {
	for line := range strings.Lines(text) {
		// FreeBSD's getent leaves out the last colon of a group with no members.
		fields := strings.Split(strings.TrimSpace(line)+":", ":")
		if len(fields) < 4 || strings.ContainsAny(line[:1], "#+-") {
			continue
		}
		if id, err := strconv.Atoi(fields[2]); err == nil {
			held := reservedID{name: fields[0], id: id, what: what, exclusive: exclusive, isGroup: len(fields) < 7}
			if held.isGroup {
				held.members = strings.FieldsFunc(fields[3], func(r rune) bool { return r == ',' })
			} else {
				held.gid, _ = strconv.Atoi(fields[3])
				held.fullName, held.shell = fields[4], fields[6]
			}
			found = append(found, held)
		}
	}
	return found
}

func localAccounts() (map[string]reservedID, error) {
	text, err := os.ReadFile("/etc/passwd")
	return byName(parseReservedIDs(string(text), "the head's account", false)), err
}

func byName(entries []reservedID) map[string]reservedID {
	table := make(map[string]reservedID, len(entries))
	for _, entry := range entries {
		table[entry.name] = entry
	}
	return table
}

// ReservedIDs are the names and numbers that the head, the images, homes and former users hold.
type ReservedIDs struct {
	byName map[string][]reservedID
	byID   map[int][]reservedID
	local  map[string]reservedID
}

func (r ReservedIDs) add(reserved ...reservedID) {
	for _, held := range reserved {
		r.byName[held.name], r.byID[held.id] = append(r.byName[held.name], held), append(r.byID[held.id], held)
	}
}

// readSystemIDs reads the accounts and groups of this machine and of the images.
func readSystemIDs(ctx context.Context, site *racks.Site) (c ReservedIDs, err error) {
	c = ReservedIDs{byName: map[string][]reservedID{}, byID: map[int][]reservedID{}}
	if c.local, err = localAccounts(); err != nil {
		return c, err
	}
	for _, table := range []struct{ file, entry string }{{"passwd", "account"}, {"group", "group"}} {
		text, err := command.Run(ctx, "getent", table.file)
		if err != nil {
			return c, err
		}
		c.add(parseReservedIDs(text, "the head's "+table.entry, false)...)
		for _, image := range site.ImagesInUse() {
			data, err := os.ReadFile(site.State.ImageRoot(image, "etc", table.file))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return c, err
			}
			c.add(parseReservedIDs(string(data), "image "+image+"'s "+table.entry, true)...)
		}
	}
	return c, nil
}

// ReadReservedIDs looks at this machine, which should be the head.
func ReadReservedIDs(ctx context.Context, site *racks.Site) (c ReservedIDs, err error) {
	if c, err = readSystemIDs(ctx, site); err != nil {
		return c, err
	}
	if err := errors.Join(c.addHomes(site), c.addProjects(site)); err != nil {
		return c, err
	}
	former, err := readMade(site)
	for uid, name := range former {
		// The name is free again, but the number may own files on any disk.
		c.byID[uid] = append(c.byID[uid], reservedID{name: name, id: uid, what: "the former user"})
	}
	return c, err
}

// addProjects keeps users from the names and numbers of projects. A former project's name is free again.
func (r ReservedIDs) addProjects(site *racks.Site) error {
	recorded, err := readProjectGroups(site)
	for name, group := range recorded {
		for _, gid := range append(group.FormerGIDs, group.GID) {
			r.byID[gid] = append(r.byID[gid], reservedID{name: name, id: gid, what: "the group of the project", exclusive: true})
		}
		if held := r.byName[name]; group.Made { // apply deletes it before it makes an account
			r.byName[name] = slices.DeleteFunc(held, func(held reservedID) bool { return held.isGroup && held.id == group.GID })
		}
	}
	for name, project := range site.Projects {
		r.add(reservedID{name: name, id: cmp.Or(project.GID, recorded[name].GID), what: "the group of the project", exclusive: true})
	}
	return err
}

func (r ReservedIDs) addHomes(site *racks.Site) error {
	entries, err := os.ReadDir(service.Homes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	mounted, mountErr := service.LocalFileSystems()
	for _, entry := range entries {
		home := Home(entry.Name())
		if info, err := os.Stat(home); err == nil && !IsUnclaimedHome(site, mounted, home) {
			r.add(reservedID{name: entry.Name(), id: owner(info), what: "the owner of the home"})
		}
	}
	return errors.Join(err, mountErr)
}

// Check refuses a user who would get another's name, number or files. A person
// whom the head knows by the same name and number is the same person.
func (r ReservedIDs) Check(name string, uid int) error {
	for _, held := range r.byName[name] {
		if held.id != uid || held.exclusive {
			return fmt.Errorf("the user %s (%d) clashes with %s", name, uid, held)
		}
	}
	account, known := r.local[name]
	if known && account.gid != uid {
		return fmt.Errorf("the head's account %s has group %d, but a user's group has the user's own number, %d", name, account.gid, uid)
	}
	for _, held := range r.byID[uid] {
		// An account in use may own more directories than its home.
		if held.name != name && (!known || held.exclusive) {
			return fmt.Errorf("the user %s (%d) would take the number of %s", name, uid, held)
		}
	}
	return nil
}

// uid chooses a new user's number: that of the person's account or home if there is one, or else the first from start that nothing holds.
func (r ReservedIDs) uid(name string, start int, inSite map[int]string) (int, error) {
	if held := r.byName[name]; len(held) > 0 {
		if held[0].id < racks.MinUID || held[0].id > racks.MaxUID {
			return 0, fmt.Errorf("%q cannot name a user: it clashes with %s", name, held[0])
		}
		return held[0].id, nil
	}
	for uid := start; uid <= racks.MaxUID; uid++ {
		if inSite[uid] == "" && len(r.byID[uid]) == 0 {
			return uid, nil
		}
	}
	return 0, fmt.Errorf("every uid from %d to %d is taken", firstUID, racks.MaxUID)
}

// CheckUsers checks users that were added to the site by hand against the rules of `user add`, and projects likewise.
func CheckUsers(ctx context.Context, site *racks.Site) error {
	// A damaged record fails the users' service alone, which names it.
	if _, err := projectGIDs(ctx, site); err != nil && !errors.Is(err, state.ErrDamaged) {
		return err
	}
	local, err := localAccounts()
	unmade := slices.DeleteFunc(racks.SortedKeys(site.Users), func(name string) bool {
		return local[name].id == site.Users[name].UID && local[name].gid == local[name].id
	})
	if err != nil || len(unmade) == 0 {
		return err
	}
	reserved, err := ReadReservedIDs(ctx, site)
	for _, name := range unmade {
		if err == nil {
			err = reserved.Check(name, site.Users[name].UID)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(site.Dir, racks.SettingsFile), err)
	}
	return nil
}
