package service

import (
	"fmt"
	"os"
	"os/user"
	"strconv"
)

// GiveTo makes a daemon's account, and that account's group, the owner of a file or directory.
func GiveTo(account, path string) error {
	owner, err := user.Lookup(account)
	if err != nil {
		return fmt.Errorf("%w; is its package installed?", err)
	}
	uid, _ := strconv.Atoi(owner.Uid)
	gid, _ := strconv.Atoi(owner.Gid)
	return os.Chown(path, uid, gid)
}
