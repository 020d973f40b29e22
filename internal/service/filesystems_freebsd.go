package service

import (
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

// LocalFileSystems gives this machine's UFS and ZFS file systems by mount point, without snapshots.
func LocalFileSystems() (map[string]FileSystem, error) {
	count, err := unix.Getfsstat(nil, unix.MNT_NOWAIT)
	table := make([]unix.Statfs_t, max(count, 0)+16) // some may be mounted meanwhile
	if err == nil {
		count, err = unix.Getfsstat(table, unix.MNT_NOWAIT)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the mounted file systems: %w", err)
	}
	mounted := map[string]FileSystem{}
	for i := range table[:count] {
		entry := &table[i]
		found := FileSystem{unix.ByteSliceToString(entry.Fstypename[:]), unix.ByteSliceToString(entry.Mntfromname[:])}
		if found.Type == "ufs" || found.Type == "zfs" && !strings.Contains(found.Source, "@") {
			mounted[unix.ByteSliceToString(entry.Mntonname[:])] = found
		}
	}
	return mounted, nil
}
