package accounts

import (
	"io/fs"
	"os"
	"syscall"

	"muster/internal/service"
	"muster/racks"
)

// IsUnclaimedHome says whether a home is an empty dataset of root's. An admin makes one to give
// a new user a quota, and a command that is killed before it makes the account leaves one.
func IsUnclaimedHome(site *racks.Site, mounted map[string]service.FileSystem, home string) bool {
	if mounted[home].Type != "zfs" || home == site.Software.Tree {
		return false
	}
	if info, err := os.Stat(home); err != nil || owner(info) != 0 {
		return false
	}
	entries, err := os.ReadDir(home)
	return err == nil && len(entries) == 0
}

func owner(file fs.FileInfo) int { return int(file.Sys().(*syscall.Stat_t).Uid) }
