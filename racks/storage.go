package racks

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"muster/internal/state"
)

// StorageDisks is what a group's storage nodes bring into use when they boot. muster never makes or erases any of it.
type StorageDisks struct {
	Pools []string          `toml:"pools"` // of ZFS
	Disks map[string]string `toml:"disks"` // the device of each UFS file system, by mount point
}

var poolName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_.-]{0,62}$`)

func (g Group) checkStorage() error {
	if len(g.Pools)+len(g.Disks) > 0 && g.Role != Storage {
		return fmt.Errorf("pools and disks need role = %q", Storage)
	}
	for _, pool := range g.Pools {
		if !poolName.MatchString(pool) {
			return fmt.Errorf("pools: %.80q is not the name of a ZFS pool", pool)
		}
	}
	for _, path := range SortedKeys(g.Disks) {
		err := cmp.Or(CheckPath("the mount point", path), Partition{Mount: path}.checkMount(nil), CheckPath("the device", g.Disks[path]))
		if !strings.HasPrefix(g.Disks[path], "/dev/") {
			err = cmp.Or(err, fmt.Errorf("%q is not a device such as /dev/gpt/data", g.Disks[path]))
		}
		if err != nil {
			return fmt.Errorf("disks.%.80q: %w", path, err)
		}
	}
	return nil
}

func (s *Settings) storageOf(groups []string) StorageDisks {
	all := StorageDisks{Disks: map[string]string{}}
	for _, name := range slices.Backward(groups) {
		all.Pools = append(all.Pools, s.Groups[name].Pools...)
		maps.Copy(all.Disks, s.Groups[name].Disks)
	}
	all.Pools = slices.Compact(slices.Sorted(slices.Values(all.Pools)))
	return all
}

// ExportsOf gives the mounts that a storage node serves, under any of its names or addresses.
func (s *Settings) ExportsOf(node *Node) (mounts []Mount) {
	if node.Profile.Role != Storage {
		return nil
	}
	names := []string{node.Name, node.IP.String()}
	for _, address := range node.Addresses {
		names = append(names, NameOn(node.Name, address.Network), address.IP.String())
	}
	for _, mount := range s.Mounts {
		if server, _ := mount.Origin(); slices.Contains(names, strings.TrimSuffix(strings.ToLower(server), "."+s.Network.Domain)) {
			mounts = append(mounts, mount)
		}
	}
	return mounts
}

// ClientsOf gives the nodes that mount something from one of the servers.
func (s *Site) ClientsOf(servers []*Node) []*Node {
	sources := map[string]bool{}
	for _, server := range servers {
		for _, mount := range s.ExportsOf(server) {
			sources[mount.Source] = true
		}
	}
	if len(sources) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Nodes), func(node *Node) bool {
		return !slices.ContainsFunc(node.Profile.Mounts, func(mount Mount) bool { return sources[mount.Source] })
	})
}

// StorageMountPoints lists the directories that storage nodes mount their disks on. An export outside them
// is taken for a dataset's own mount point. One inside is left out, since zpool create wants an empty directory.
func (s *Site) StorageMountPoints() (paths []string) {
	for _, node := range WithRole(s.Nodes, Storage) {
		own := SortedKeys(node.Profile.Storage.Disks)
		for _, pool := range node.Profile.Storage.Pools {
			own = append(own, "/"+pool)
		}
		paths = append(paths, own...)
		for _, mount := range s.ExportsOf(node) {
			_, path := mount.Origin()
			if !slices.ContainsFunc(own, func(dir string) bool { return state.Within(path, dir) }) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
