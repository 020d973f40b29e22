package racks

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Mount is a [[mounts]] table: an NFS file system that nodes mount.
type Mount struct {
	Path     string   `toml:"path"`
	Source   string   `toml:"source"` // SERVER:/PATH, or /PATH for a directory that the head exports
	ReadOnly bool     `toml:"read_only"`
	Options  string   `toml:"options"`
	Groups   []string `toml:"groups"`  // every node if empty
	Network  string   `toml:"network"` // by which the nodes that are on it reach the server
}

var mountOptions = regexp.MustCompile(`^[a-z0-9_=,]*$`)

// Origin splits the source. The server is empty for a directory of the head's.
func (m Mount) Origin() (server, path string) {
	if server, path, remote := strings.Cut(m.Source, ":"); remote {
		return server, path
	}
	return "", cmp.Or(m.Source, m.Path)
}

// appliesTo keeps other servers' mounts off a storage node unless they name its group: it could be that server itself,
// and two servers that mount each other can wait for each other for ever.
func (m Mount) appliesTo(profile *Profile) bool {
	server, _ := m.Origin()
	return shareOne(m.Groups, profile.Groups) || len(m.Groups) == 0 && (profile.Role != Storage || server == "")
}

// ServerOf gives the name or address by which a node that is on these extra networks reaches the mount's server.
func (s *Settings) ServerOf(m Mount, networks []string) string {
	server, _ := m.Origin()
	switch onIt := slices.Contains(networks, m.Network); {
	case onIt && server == "":
		return s.Networks[m.Network].Head.String()
	case onIt:
		return NameOn(server, m.Network)
	case server == "":
		return s.Network.Head.String()
	}
	return server
}

// HeadNetworksFor lists the extra networks by which nodes mount a directory of the head's, or any directory if that is empty.
func (s *Settings) HeadNetworksFor(dir string) (networks []string) {
	for _, mount := range s.Mounts {
		if server, path := mount.Origin(); server == "" && mount.Network != "" && (dir == "" || dir == path) && !slices.Contains(networks, mount.Network) {
			networks = append(networks, mount.Network)
		}
	}
	return networks
}

func (s *Settings) checkMountNetwork(m Mount) error {
	network, declared := s.Networks[m.Network]
	switch server, _ := m.Origin(); {
	case m.Network == "":
	case !declared || network.BMC:
		return fmt.Errorf("network %q is not a [networks] table on which nodes have a card", m.Network)
	case server == "" && !network.Head.IsValid():
		return fmt.Errorf("the head is not on the network %s: give its address there as networks.%[1]s.head", m.Network)
	}
	return nil
}

func (s *Settings) checkMounts() error {
	for i, mount := range s.Mounts {
		server, path := mount.Origin()
		err := cmp.Or(CheckPath("path", mount.Path), CheckPath("source", path), s.checkMountNetwork(mount))
		if server != "" {
			err = cmp.Or(err, CheckLabel("a server", server))
		}
		for _, group := range mount.Groups {
			err = cmp.Or(err, checkGroupName(group))
		}
		if !mountOptions.MatchString(mount.Options) {
			err = fmt.Errorf("options %q is not a list such as nfsv3,soft", mount.Options)
		}
		for _, earlier := range s.Mounts[:i] {
			if earlier.Path == mount.Path && (len(earlier.Groups) == 0 || len(mount.Groups) == 0 || shareOne(mount.Groups, earlier.Groups)) {
				err = fmt.Errorf("%s is mounted twice on the same nodes", mount.Path)
			}
		}
		if err != nil {
			return fmt.Errorf("mount %d: %w", i+1, err)
		}
	}
	return nil
}

// Locking is how a mount's file locks reach the other nodes.
type Locking int

// NFSv4 carries locks itself. NFSv3 needs rpc.lockd and rpc.statd at both ends.
const (
	LocalLocks Locking = iota
	NFSv4Locks
	LockdLocks
)

func (m Mount) hasOption(names ...string) bool { return shareOne(strings.Split(m.Options, ","), names) }

// isFromNFSv4Head says whether muster exports it from a head that serves NFSv4.
func (s *Site) isFromNFSv4Head(m Mount) bool {
	server, _ := m.Origin()
	return server == "" && s.Services.NFS && s.Platform.NFSv4
}

// IsNFSv4 says whether nodes mount it by NFSv4: when told to, and from such a head unless told otherwise.
func (s *Site) IsNFSv4(m Mount) bool {
	return m.hasOption("nfsv4", "vers=4") ||
		s.isFromNFSv4Head(m) && !m.hasOption("nfsv2", "nfsv3", "vers=2", "vers=3", "udp", "mntudp", "soft", "intr")
}

// Locking follows mount_nfs(8), by which a mount that can be interrupted should keep its locks to itself.
func (s *Site) Locking(m Mount) Locking {
	switch {
	case m.hasOption("nolockd", "soft", "intr"):
		return LocalLocks
	case s.IsNFSv4(m):
		return NFSv4Locks
	case m.ReadOnly || s.isFromNFSv4Head(m): // such a head runs no lockd
		return LocalLocks
	}
	return LockdLocks
}
