package sge

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/racks"
)

// lockedList is the access list of the users whose jobs do not start.
const lockedList = "muster_locked"

// memberList names a project's access list.
func memberList(project string) string { return "project_" + project }

// accessLists gives the entries of each list that the site asks for.
func accessLists(site *racks.Site) map[string]string {
	lists := map[string]string{}
	for name, project := range site.Projects {
		lists[memberList(name)] = strings.Join(slices.Compact(slices.Sorted(slices.Values(project.Members))), ",")
	}
	if locked := site.LockedUsers(time.Now()); len(locked) > 0 {
		lists[lockedList] = strings.Join(locked, ",")
	}
	return lists
}

func (s *syncer) setAccessLists(ctx context.Context, _ map[string][]string) error {
	return s.setEntries(ctx, accessLists(s.site))
}

func (s *syncer) setEntries(ctx context.Context, lists map[string]string) error {
	return s.setEach(ctx, accessListKind, "the access list", lists, func(list object, old, entries string) object {
		return replacing(list, "entries", old, entries)
	})
}

func (s *syncer) setProjects(ctx context.Context, _ map[string][]string) error {
	lists := map[string]string{}
	for name := range s.site.Projects {
		lists[name] = memberList(name)
	}
	return s.setEach(ctx, projectKind, "the project", lists, func(project object, old, list string) object {
		// Until a project of muster's can be removed, its emptied list keeps new jobs out.
		if list == "" && s.managedObjects.owns(projectKind.noun, project.get("name")) {
			return project
		}
		return replacing(project, "acl", old, list)
	})
}

// setDefaultProjects needs an entry for each such user. qmaster makes one at a user's first job, and deletes it at its delete_time.
func (s *syncer) setDefaultProjects(ctx context.Context, _ map[string][]string) error {
	return s.setEach(ctx, userKind, "the default project of", s.site.DefaultProjects(), func(user object, old, project string) object {
		name := user.get("name")
		switch {
		case project != "":
			return user.with("default_project", project).with("delete_time", "0")
		case user.get("default_project") != old: // the admin has chosen another
			return user
		case s.managedObjects.owns(userKind.noun, name): // qmaster can delete it again, once the user has no jobs
			s.managedObjects.disown(userKind.noun, name)
			user = user.with("delete_time", strconv.FormatInt(time.Now().AddDate(0, 0, 1).Unix(), 10))
		}
		return user.with("default_project", "NONE")
	})
}

// barLockedUsers has qmaster refuse their new jobs, whatever its verifier, and has the scheduler pass over those that wait.
// The list stays in both places once it is there, and is empty while nobody is locked.
func (s *syncer) barLockedUsers(ctx context.Context, _ map[string][]string) error {
	if _, someone := s.managedObjects.Values[accessListKind.noun+":"+lockedList]; !someone {
		return nil
	}
	return s.once("global", "locked users", lockedList, func() error {
		settings, err := s.Run(ctx, "qconf", "-sconf")
		if err == nil {
			err = s.change(ctx, "refuse the jobs of locked users", upload{"-Mconf", "global", replacing(parseObject(settings), "xuser_lists", "", lockedList).String()})
		}
		if err != nil || s.dryRun {
			return err
		}
		host, err := s.Run(ctx, "qconf", "-se", "global")
		if err == nil {
			lists := members(replacing(parseObject(host), "xuser_lists", "", lockedList).get("xuser_lists"))
			_, err = s.Run(ctx, "qconf", "-rattr", "exechost", "xuser_lists", strings.Join(lists, ","), "global")
		}
		return err
	})
}

// removeProjects comes when no queue, user, quota or share of muster's names them. qmaster would delete one from under its jobs.
func (s *syncer) removeProjects(ctx context.Context, _ map[string][]string) error {
	names, err := s.unwanted(ctx, projectKind, func(name string) bool { _, declared := s.site.Projects[name]; return declared })
	faults := []error{err}
	for _, name := range names {
		used, err := s.awaitsJobs(ctx, "the project "+name, func(job request) bool { return job.Project == name })
		if err == nil && !used {
			err = s.remove(ctx, projectKind, name)
		}
		faults = append(faults, err)
	}
	lists, err := s.unwanted(ctx, accessListKind, func(list string) bool {
		project := strings.TrimPrefix(list, memberList(""))
		_, declared := s.site.Projects[project]
		return list == lockedList || declared || s.managedObjects.owns(projectKind.noun, project)
	})
	for _, name := range lists {
		faults = append(faults, s.remove(ctx, accessListKind, name))
	}
	return errors.Join(append(faults, err)...)
}
