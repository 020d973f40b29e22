package racks

import (
	"fmt"
	"slices"
)

// Project is a [projects.NAME] table: a Unix group, and a Grid Engine project with its share.
type Project struct {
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

func (a Accounts) checkProjects() error {
	for _, name := range SortedKeys(a.Users) {
		if project := a.Users[name].Project; project != "" && !slices.Contains(a.Projects[project].Members, name) {
			return fmt.Errorf("users.%s.project: %s is not a member of a project %q", name, name, project)
		}
	}
	return nil
}
