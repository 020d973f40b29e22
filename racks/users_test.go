package racks

import (
	"strings"
	"testing"
	"time"
)

func TestAnAccountExpiresAtTheSitesMidnight(t *testing.T) {
	site, err := siteWithTables("users.ada = { uid = 5001, expires = 2030-01-02 }\nusers.bob = { uid = 5002, locked = true, expires = 2099-01-01 }\nusers.cy.uid = 5003")
	if err != nil {
		t.Fatal(err)
	}
	midnight := time.Date(2030, 1, 2, 8, 0, 0, 0, time.UTC)
	for now, want := range map[time.Time]string{midnight.Add(-time.Second): "bob", midnight: "ada bob"} {
		if got := strings.Join(site.LockedUsers(now), " "); got != want {
			t.Errorf("at %v, locked: %s; want %s", now, got, want)
		}
	}
}

func TestBadProjectsAndUsersAreNamed(t *testing.T) {
	for tables, want := range map[string]string{
		"[projects.'a b']":                         `projects: "a b" cannot name a project`,
		"[projects.NONE]":                          "projects.NONE: the system or the scheduler",
		"[projects.ada]":                           "projects.ada: the user ada has a group",
		"[projects.p]\nmembers = ['eve']":          "projects.p.members: eve is not a user",
		"[projects.p]\nmembers = ['ada', 'ada']":   "projects.p.members: ada is listed twice",
		"[projects.p]\nshare = -1":                 "projects.p.share -1",
		"[projects.p]\nmax_slots = -1":             "projects.p.max_slots -1",
		"[projects.p]\ngid = 61000":                "projects.p.gid 61000 is neither",
		"[projects.p]\ngid = 5001":                 "projects.p.gid 5001 is the group of the user ada",
		"[projects]\np.gid = 3000\nq.gid = 3000":   "projects.q.gid 3000 is the group of the project p",
		"project = 'p'":                            `users.ada.project: there is no project "p"`,
		"project = 'p'\n[projects.p]":              "users.ada.project: ada is not in projects.p.members",
		"shell = '/bin/../tmp/sh'":                 "users.ada.shell",
		"keys = ['id_ed25519.pub']":                "users.ada.keys, key 1: not an ssh public key",
		"[projects.p]\nmembers = ['a,b']\n" + aNIS: `projects.p.members: "a,b" cannot name a user`,
	} {
		if _, err := siteWithTables("[users.ada]\nuid = 5001\n" + tables); err == nil || !strings.Contains(err.Error(), "cluster.toml: "+want) {
			t.Errorf("%s\ngave %v; want %s", tables, err, want)
		}
	}
}

const aNIS = "[nis]\ndomain = 'd'\nservers = ['s']"
