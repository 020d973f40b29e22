package sge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"muster/racks"
	"muster/racks/nodeset"
)

// kind is a sort of named object, with qconf's options for it.
type kind struct {
	noun                            string
	list, show, add, modify, delete string
	blank                           object // a new one; its first attribute is the name
}

var (
	accessListKind = kind{"access list", "-sul", "-su", "-Au", "-Mu", "-dul", parseObject("name -\ntype ACL\nfshare 0\noticket 0\nentries NONE")}
	projectKind    = kind{"project", "-sprjl", "-sprj", "-Aprj", "-Mprj", "-dprj", parseObject("name -\noticket 0\nfshare 0\nacl NONE\nxacl NONE")}
	userKind       = kind{"user", "-suserl", "-suser", "-Auser", "-Muser", "-duser", parseObject("name -\noticket 0\nfshare 0\ndelete_time 0\ndefault_project NONE")}
)

// names gives the objects of a kind that the scheduler has. It asks once in a sync.
func (s *syncer) names(ctx context.Context, k kind) (map[string]bool, error) {
	if s.present[k.noun] == nil {
		names, err := s.list(ctx, k.list)
		if err != nil {
			return nil, err
		}
		s.present[k.noun] = setOf(names)
	}
	return s.present[k.noun], nil
}

// dump reads many objects in few calls.
func (c Cell) dump(ctx context.Context, k kind, names []string) (map[string]object, error) {
	objects := map[string]object{}
	for batch := range slices.Chunk(names, batchSize) {
		argv := []string{"qconf"}
		for _, name := range batch {
			argv = append(argv, k.show, name)
		}
		out, err := c.Run(ctx, argv...)
		if err != nil {
			return nil, err
		}
		name := ""
		for _, line := range parseObject(out) {
			if line.name == k.blank[0].name {
				name = line.value
			}
			objects[name] = append(objects[name], line)
		}
	}
	return objects, nil
}

// setEach gives objects one value each, and makes those that are missing. As elsewhere, a value is set once, and again when it changes.
// An object that has lost its value gets "". edit is told the value that muster set before, and leaves what else is in the object.
func (s *syncer) setEach(ctx context.Context, k kind, what string, wanted map[string]string, edit func(live object, old, value string) object) error {
	values, prefix := s.managedObjects.Values, k.noun+":"
	recorded := namesAfter(values, prefix)
	if len(wanted)+len(recorded) == 0 {
		return nil
	}
	present, err := s.names(ctx, k)
	if err != nil {
		return err
	}
	var missing, changed []string
	for name, value := range wanted {
		if old, isSet := values[prefix+name]; !present[name] {
			missing = append(missing, name)
		} else if !isSet || old != value {
			changed = append(changed, name)
		}
	}
	for _, name := range recorded {
		if _, stays := wanted[name]; !stays && present[name] {
			changed = append(changed, name)
		} else if !stays {
			delete(values, prefix+name)
		}
	}
	live, err := s.dump(ctx, k, changed)
	if err = errors.Join(err, s.own(k.noun, missing...)); err != nil {
		return err
	}
	var uploads []upload
	var names []string
	for _, name := range slices.Concat(missing, changed) {
		before, option := live[name], k.modify
		if !present[name] {
			before, option = k.blank.with(k.blank[0].name, name), k.add
		}
		if after := edit(before, values[prefix+name], wanted[name]); !present[name] || !slices.Equal(before, after) {
			uploads, names = append(uploads, upload{option, name, after.String()}), append(names, name)
		}
	}
	if len(uploads) > 0 {
		if err := s.change(ctx, "set "+what+" "+abridge(names), uploads...); err != nil {
			return err
		}
	}
	for _, name := range slices.Concat(missing, changed) {
		if value, stays := wanted[name]; stays {
			values[prefix+name], present[name] = value, present[name] || !s.dryRun
		} else {
			delete(values, prefix+name)
		}
	}
	return nil
}

// unwanted lists the objects that muster made, that the scheduler still has, and that the site no longer asks for.
func (s *syncer) unwanted(ctx context.Context, k kind, isWanted func(name string) bool) ([]string, error) {
	names := slices.DeleteFunc(s.managedObjects.made(k.noun), isWanted)
	if len(names) == 0 {
		return nil, nil
	}
	present, err := s.names(ctx, k)
	if err != nil {
		return nil, err
	}
	names, gone := partition(names, func(name string) bool { return !present[name] })
	for _, name := range gone {
		s.managedObjects.disown(k.noun, name)
	}
	return names, nil
}

// remove deletes an object that muster made. One that the admin's own objects use becomes the admin's.
func (s *syncer) remove(ctx context.Context, k kind, name string) (err error) {
	if !s.dryRun {
		_, err = s.Run(ctx, "qconf", k.delete, name)
	}
	if err == nil {
		delete(s.present[k.noun], name)
	}
	return s.noteRemoval(k.noun, name, err)
}

// noteRemoval reports and records qmaster's answer to a removal.
func (s *syncer) noteRemoval(noun, name string, refusal error) error {
	switch {
	case refusal == nil:
		s.report(fmt.Sprintf("remove the %s %s", noun, name))
	case strings.Contains(refusal.Error(), "reference"):
		s.report(fmt.Sprintf("the %s %s stays, since something made by hand uses it", noun, name))
	default:
		return refusal
	}
	s.managedObjects.disown(noun, name)
	return nil
}

// replacing swaps the names that muster put into a list for others, and keeps the admin's.
func replacing(o object, list, old, wanted string) object {
	common, overrides := splitOverrides(o.get(list))
	was, now, live := setOf(members(old)), setOf(members(wanted)), setOf(members(common))
	kept, dropped := partition(members(common), func(name string) bool { return was[name] && !now[name] })
	added := slices.DeleteFunc(members(wanted), func(name string) bool { return live[name] })
	if len(dropped)+len(added) == 0 {
		return o
	}
	return o.with(list, strings.Join(append([]string{cmp.Or(strings.Join(append(kept, added...), ","), "NONE")}, overrides...), ","))
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// abridge keeps a report about thousands of objects to a line.
func abridge(names []string) string {
	return racks.Abridge(slices.SortedFunc(slices.Values(names), nodeset.Compare), 10)
}
