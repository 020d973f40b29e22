package racks

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Project is a [projects.NAME] table: a Unix group, and a Grid Engine project with its share.
type Project struct {
	GID      int  `toml:"gid"` // apply chooses one if zero
	Members  List `toml:"members"`
	Share    int  `toml:"share"`
	MaxSlots int  `toml:"max_slots"` // no cap if zero
}

// DefaultProjects gives, by user, the project of a job that names none: the user's own setting, or else their only project.
func (a Accounts) DefaultProjects() map[string]string {
	defaults, several := map[string]string{}, map[string]bool{}
	for name, project := range a.Projects {
		for _, member := range project.Members {
			several[member] = several[member] || defaults[member] != "" && defaults[member] != name
			defaults[member] = name
		}
	}
	for member := range defaults {
		if chosen := a.Users[member].Project; chosen != "" {
			defaults[member] = chosen
		} else if several[member] {
			delete(defaults, member)
		}
	}
	return defaults
}

// projectName has no dot, which separates the levels of Grid Engine's share tree.
var projectName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,31}$`)

// maxProjectCount keeps the sum of all shares within Grid Engine's 32 bits.
const maxProjectCount = 1_000_000

// IsProjectGID says whether a project may have the number. Above MaxUID are the groups that Grid Engine gives to jobs, and nobody's.
func IsProjectGID(gid int) bool {
	return gid >= MinUID && gid <= MaxUID || gid > math.MaxUint16 && gid <= math.MaxInt32
}

// Memberships lists each user's projects, in order.
func (a Accounts) Memberships() map[string][]string {
	projects := map[string][]string{}
	for _, name := range SortedKeys(a.Projects) {
		for _, member := range a.Projects[name].Members {
			projects[member] = append(projects[member], name)
		}
	}
	return projects
}

func (a Accounts) checkProjects() error {
	owners := make(map[int]string, len(a.Users))
	for name, user := range a.Users {
		owners[user.UID] = "the user " + name
	}
	for _, name := range SortedKeys(a.Projects) {
		if err := a.checkProject(name); err != nil {
			return err
		}
		gid := a.Projects[name].GID
		if gid != 0 && owners[gid] != "" {
			return fmt.Errorf("projects.%s.gid %d is the group of %s already", name, gid, owners[gid])
		}
		owners[gid] = "the project " + name
	}
	for _, name := range SortedKeys(a.Users) {
		chosen := a.Users[name].Project
		if project, exists := a.Projects[chosen]; chosen != "" && !exists {
			return fmt.Errorf("users.%s.project: there is no project %.80q", name, chosen)
		} else if chosen != "" && !slices.Contains(project.Members, name) {
			return fmt.Errorf("users.%s.project: %[1]s is not in projects.%s.members", name, chosen)
		}
	}
	return nil
}

func (a Accounts) checkProject(name string) error {
	project := a.Projects[name]
	_, isUser := a.Users[name]
	switch {
	case !projectName.MatchString(name):
		return fmt.Errorf("projects: %.80q cannot name a project: use up to 32 letters, digits, _ and -, starting with a letter", name)
	case slices.Contains(systemNames, strings.ToLower(name)):
		return fmt.Errorf("projects.%s: the system or the scheduler uses that name", name)
	case isUser:
		return fmt.Errorf("projects.%s: the user %[1]s has a group of that name", name)
	case project.GID != 0 && !IsProjectGID(project.GID):
		return fmt.Errorf("projects.%s.gid %d is neither from %d to %d nor from %d to %d", name, project.GID, MinUID, MaxUID, math.MaxUint16+1, math.MaxInt32)
	case project.Share < 0 || project.Share > maxProjectCount:
		return fmt.Errorf("projects.%s.share %d is not from 0 to %d", name, project.Share, maxProjectCount)
	case project.MaxSlots < 0 || project.MaxSlots > math.MaxInt32:
		return fmt.Errorf("projects.%s.max_slots %d is not from 0, for no cap, to %d", name, project.MaxSlots, math.MaxInt32)
	}
	listed := make(map[string]bool, len(project.Members))
	for _, member := range project.Members {
		if err := a.checkKnownUser(member); err != nil {
			return fmt.Errorf("projects.%s.members: %w", name, err)
		} else if listed[member] {
			return fmt.Errorf("projects.%s.members: %s is listed twice", name, member)
		}
		listed[member] = true
	}
	return nil
}
