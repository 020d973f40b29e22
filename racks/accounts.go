package racks

import (
	"fmt"
	"regexp"
)

// Accounts is who may use the cluster.
type Accounts struct {
	Users map[string]User `toml:"users"`
}

// User is a [users.NAME] table. The user has a group of the same name and number.
type User struct {
	UID int `toml:"uid"`
}

var (
	defaultAccounts = Accounts{}
	userName        = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,31}$`)
)

func (a Accounts) check() error {
	owners := map[int]string{}
	for _, name := range SortedKeys(a.Users) {
		uid := a.Users[name].UID
		switch {
		case !userName.MatchString(name):
			return fmt.Errorf("%q cannot name a user: use up to 32 lower-case letters, digits, _ and -", name)
		case uid < 1000 || uid > 60000:
			return fmt.Errorf("users.%s.uid %d is not from 1000 to 60000", name, uid)
		case owners[uid] != "":
			return fmt.Errorf("users.%s.uid %d is %s's already", name, uid, owners[uid])
		}
		owners[uid] = name
	}
	return nil
}
