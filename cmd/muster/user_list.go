package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"muster/racks"
	"muster/services/accounts"
)

type listedUser struct {
	Name     string         `json:"name"`
	UID      int            `json:"uid"`
	Admin    bool           `json:"admin"`
	Home     string         `json:"home"`
	FullName string         `json:"full_name"`
	State    string         `json:"state"` // active, locked or expired
	Expires  string         `json:"expires"`
	Shell    string         `json:"shell"`
	Project  string         `json:"project"` // the default one
	Projects []string       `json:"projects"`
	Keys     []accounts.Key `json:"keys"`
}

func listUsers(site *racks.Site) []listedUser {
	users, now := []listedUser{}, time.Now().Unix()
	lockTimes, defaults, memberships := site.LockTimes(), site.DefaultProjects(), site.Memberships()
	for _, name := range racks.SortedKeys(site.Users) {
		user := site.Users[name]
		listed := listedUser{
			Name: name, UID: user.UID, Admin: slices.Contains(site.Access.Admins, name), Home: accounts.Home(name), FullName: user.FullName,
			State: "active", Shell: cmp.Or(user.Shell, "/bin/sh"), Project: defaults[name], Projects: append([]string{}, memberships[name]...), Keys: []accounts.Key{},
		}
		if at, has := lockTimes[name]; user.Locked {
			listed.State = "locked"
		} else if has && at <= now {
			listed.State = "expired"
		}
		if user.Expires.Year != 0 {
			listed.Expires = user.Expires.String()
		}
		for _, line := range user.Keys {
			listed.Keys = append(listed.Keys, accounts.ParseKey(line))
		}
		users = append(users, listed)
	}
	return users
}

func (u listedUser) row() []string {
	projects := slices.Clone(u.Projects)
	if at := slices.Index(projects, u.Project); at >= 0 && len(projects) > 1 {
		projects[at] += "*"
	}
	return []string{u.Name, strconv.Itoa(u.UID), map[bool]string{true: "yes"}[u.Admin], u.Home, u.State, u.Expires, u.Shell, strings.Join(projects, ","), u.FullName}
}

// userTable leaves out the four columns after HOME while they say nothing, so that a script which reads the full name by its place goes on working.
func userTable(users []listedUser) [][]string {
	const first, end = 4, 8
	rows, plain := [][]string{{"NAME", "UID", "ADMIN", "HOME", "STATE", "EXPIRES", "SHELL", "PROJECTS", "FULL NAME"}}, true
	for _, user := range users {
		row := user.row()
		rows, plain = append(rows, row), plain && slices.Equal(row[first:end], []string{"active", "", "/bin/sh", ""})
	}
	if plain {
		for i, row := range rows {
			rows[i] = slices.Delete(row, first, end)
		}
	}
	return rows
}

func userListCommand() *cobra.Command {
	var long, asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List the site's users",
		Long:  "Once any user has a lock, an expiry date, a shell or a project, the table has columns for those.\nA star marks the default among several projects.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			if site.NIS.Domain != "" {
				note("the users of the NIS domain %s are not listed", site.NIS.Domain)
			}
			if asJSON {
				return printJSON(listUsers(site))
			} else if !long {
				return printLines(racks.SortedKeys(site.Users))
			}
			return printTable(userTable(listUsers(site)))
		},
	}
	command.Flags().BoolVarP(&long, "long", "l", false, "print a table")
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each user")
	command.MarkFlagsMutuallyExclusive("long", "json")
	return command
}
