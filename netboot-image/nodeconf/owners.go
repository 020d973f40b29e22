package nodeconf

import (
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// firstUserID is where the numbers of a system's own accounts end. Those differ between the head and the nodes, so they go by name.
const firstUserID = 1000

// owners says what a node should call the users and groups that own an overlay's files on the head.
type owners struct{ users, groups map[uint32]string }

// newOwners counts the owners of the directories as root: they are whoever keeps the site, as in a checkout of an admin's.
func newOwners(dirs ...string) owners {
	known := owners{map[uint32]string{0: "0"}, map[uint32]string{0: "0"}}
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err == nil {
			uid, gid := idsOf(info)
			known.users[uid], known.groups[gid] = "0", "0"
		}
	}
	return known
}

func idsOf(info fs.FileInfo) (uid, gid uint32) {
	if status, ok := info.Sys().(*syscall.Stat_t); ok {
		return status.Uid, status.Gid
	}
	return 0, 0
}

func (o owners) of(info fs.FileInfo) (owner, group string) {
	uid, gid := idsOf(info)
	if o.users[uid] == "" {
		o.users[uid] = strconv.FormatUint(uint64(uid), 10)
		if account, err := user.LookupId(o.users[uid]); err == nil && uid < firstUserID {
			o.users[uid] = account.Username
		}
	}
	if o.groups[gid] == "" {
		o.groups[gid] = strconv.FormatUint(uint64(gid), 10)
		if found, err := user.LookupGroupId(o.groups[gid]); err == nil && gid < firstUserID {
			o.groups[gid] = found.Name
		}
	}
	return o.users[uid], o.groups[gid]
}
