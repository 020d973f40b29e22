package accounts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"muster/internal/command"
	"muster/racks"
)

// groupSync gives the head the projects' groups.
type groupSync struct {
	headSync
	recorded projectGroups
	present  map[string]reservedID
}

// removeGroups goes before accounts are made, since a new user may take an old project's name.
func (h headSync) removeGroups(ctx context.Context) error {
	return h.withGroups(func(g groupSync) error {
		var faults []error
		for _, name := range racks.SortedKeys(g.recorded) {
			if _, wanted := h.site.Projects[name]; !wanted {
				faults = append(faults, g.remove(ctx, name))
			}
		}
		return errors.Join(faults...)
	})
}

// updateGroups goes after, since only an account can be a member.
func (h headSync) updateGroups(ctx context.Context, gids map[string]int) error {
	return h.withGroups(func(g groupSync) error {
		if err := g.enter(ctx, gids); err != nil {
			return err
		}
		var faults []error
		for _, name := range racks.SortedKeys(gids) {
			if err := g.update(ctx, name); err != nil {
				faults = append(faults, fmt.Errorf("projects.%s: %w", name, err))
			}
		}
		return errors.Join(faults...)
	})
}

func (h headSync) withGroups(work func(groupSync) error) error {
	recorded, errRecord := readProjectGroups(h.site)
	present, err := localGroups()
	if err := errors.Join(errRecord, err); err != nil {
		return err
	}
	g := groupSync{h, recorded, present}
	return errors.Join(work(g), g.save())
}

func (g groupSync) save() error {
	if g.dryRun || len(g.recorded) == 0 {
		return nil
	}
	return g.site.State.ProjectGroups().Write(g.recorded)
}

func (g groupSync) remove(ctx context.Context, name string) (err error) {
	group, present := g.recorded[name], g.present[name]
	if present.id == group.GID && group.Made {
		err = g.run(ctx, fmt.Sprintf("remove the group %s; its files keep the gid %d", name, group.GID), g.site.Platform.RemoveGroup(name))
	} else if present.id == group.GID {
		err = g.setMembers(ctx, name, without(present.members, group.Added))
	}
	if err == nil {
		g.recorded[name] = projectGroup{GID: group.GID, FormerGIDs: group.FormerGIDs}
	}
	return err
}

// enter records each group before it is made, so that a kill orphans none.
func (g groupSync) enter(ctx context.Context, gids map[string]int) error {
	var faults []error
	for _, name := range racks.SortedKeys(gids) {
		group, gid := g.recorded[name], gids[name]
		present, exists := g.present[name]
		if exists && present.id != gid {
			change := fmt.Sprintf("give the group %s the gid %d; its files keep %d until you run chgrp", name, gid, present.id)
			if err := g.run(ctx, change, g.site.Platform.RenumberGroup(name, strconv.Itoa(gid))); err != nil {
				faults = append(faults, err)
				continue
			}
		}
		if !exists { // but the head may have it from NIS or LDAP
			_, err := command.Run(ctx, "getent", "group", name)
			group.Made = err != nil
		}
		if group.GID != gid && group.GID != 0 {
			group.FormerGIDs = append(group.FormerGIDs, group.GID)
		}
		if group.GID = gid; exists || group.Made {
			group.Added = append(group.Added, without(g.site.Projects[name].Members, present.members, group.Added)...)
		}
		g.recorded[name] = group
	}
	return errors.Join(append(faults, g.save())...)
}

func (g groupSync) update(ctx context.Context, name string) error {
	group, wanted := g.recorded[name], g.site.Projects[name].Members
	present, exists := g.present[name]
	if !exists && !group.Made {
		return nil
	} else if !exists {
		if err := g.run(ctx, fmt.Sprintf("add the group %s with gid %d", name, group.GID), g.site.Platform.AddGroup(name, strconv.Itoa(group.GID))); err != nil {
			return err
		}
	}
	// Accounts that only the head has, and that the admin put in, stay.
	gone := without(group.Added, wanted)
	members := slices.DeleteFunc(without(present.members, gone), func(member string) bool {
		_, inSite := g.site.Users[member]
		return inSite && !slices.Contains(wanted, member)
	})
	var faults []error
	for _, member := range without(wanted, members) {
		if _, inSite := g.site.Users[member]; !inSite {
			if _, err := command.Run(ctx, "getent", "passwd", member); err != nil {
				faults = append(faults, fmt.Errorf("the head knows no user %s: check the name, and that the head is a client of NIS", member))
				continue
			}
		}
		members = append(members, member)
	}
	err := g.setMembers(ctx, name, members)
	if err == nil {
		group.Added = without(group.Added, gone)
		g.recorded[name] = group
	}
	return errors.Join(append(faults, err)...)
}

func (g groupSync) setMembers(ctx context.Context, name string, members []string) error {
	var parts []string
	if joining := without(members, g.present[name].members); len(joining) > 0 {
		parts = append(parts, "add "+strings.Join(joining, ", "))
	}
	if leaving := without(g.present[name].members, members); len(leaving) > 0 {
		parts = append(parts, "remove "+strings.Join(leaving, ", "))
	}
	if parts == nil {
		return nil
	}
	return g.run(ctx, "in the group "+name+", "+strings.Join(parts, " and "), g.site.Platform.SetMembers(name, strings.Join(members, ",")))
}

// without gives the names that none of the other lists has.
func without(names []string, others ...[]string) []string {
	excluded := map[string]bool{}
	for _, name := range slices.Concat(others...) {
		excluded[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return excluded[name] })
}
