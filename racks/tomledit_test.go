package racks

import (
	"strings"
	"testing"
)

func siteWithTables(tables string) (*Site, error) {
	site := &Site{}
	return site, site.useSettings(smallestSettings + tables)
}

const smallestSettings = "format = 1\nname = 'c'\ntimezone = 'America/Los_Angeles'\nnetwork = { cidr = '10.5.0.0/16', head = '10.5.0.1' }\n"

func TestSettingsChangeInEverySpellingOfATable(t *testing.T) {
	changes := []Setting{
		{[]string{"users", "a.b"}, "locked", nil}, {[]string{"users", "a.b"}, "shell", "zsh"}, {[]string{"users", "a.b"}, "uid", 5003},
		{[]string{"users"}, "gone", nil}, {[]string{"users", "new"}, "uid", 5004}, {[]string{"users", "new"}, "full_name", `"\`},
	}
	const added = "\n[users.new]\nuid = 5004\nfull_name = \"\\\"\\\\\"\n"
	for before, want := range map[string]string{
		"[users.'a.b'] # x\nLocked = true\nuid = 5001 # y\n[users.gone]\n# z\nuid = 5002": "[users.'a.b'] # x\nshell = \"zsh\"\nuid = 5003 # y\n# z\n" + added,
		"[users]\n'a.b'.locked = true\n'a.b'.uid = 5001\ngone.uid = 5002\n":               "[users]\n\"a.b\".shell = \"zsh\"\n'a.b'.uid = 5003\n" + added,
		"[users]\n'a.b' = { uid = 5001, locked = true } # x\ngone = { uid = 5002 }\n":     "[users]\n'a.b' = { shell = \"zsh\", uid = 5003 } # x\n" + added,
		"users = { 'a.b' = { uid = 5001, expires = 2030-01-02 }, gone.uid = 5002 }\n": `users = { "a.b" = { expires = 2030-01-02, shell = "zsh", uid = 5003 }, ` +
			`new = { full_name = "\"\\", uid = 5004 } }` + "\n",
	} {
		site, err := siteWithTables(before)
		if err == nil {
			err = site.SetSettings(changes)
		}
		if got := strings.TrimPrefix(site.settingsText, smallestSettings); err != nil || got != want {
			t.Errorf("%s\nbecame\n%s\nwith the error %v; want\n%s", before, got, err, want)
		}
	}
}
