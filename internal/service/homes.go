package service

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"slices"

	"muster/racks"
)

// Homes is the directory of the users' homes.
const Homes = "/home"

// FileSystem is a mounted file system. A ZFS dataset's Source is its name.
type FileSystem struct{ Type, Source string }

// NewHomeDatasets gives, by home, the ZFS dataset that apply will make for each new account.
// Like adduser(8), it makes them where the directory of the homes is itself a dataset.
func NewHomeDatasets(site *racks.Site, mounted map[string]FileSystem) map[string]string {
	parent := mounted[Homes]
	if parent.Type != "zfs" || hidesDatasets(site) {
		return nil
	}
	datasets := map[string]string{}
	for name := range site.Users {
		if _, err := os.Lstat(Homes + "/" + name); !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if _, err := user.Lookup(name); err != nil {
			datasets[Homes+"/"+name] = parent.Source + "/" + name
		}
	}
	return datasets
}

// hidesDatasets says whether nodes mount the homes by NFSv3, which shows a dataset among them as empty.
func hidesDatasets(site *racks.Site) bool {
	return slices.ContainsFunc(site.Mounts, func(mount racks.Mount) bool {
		server, path := mount.Origin()
		return server == "" && path == Homes && !site.IsNFSv4(mount)
	})
}
