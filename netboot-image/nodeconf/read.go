package nodeconf

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"muster/racks"
)

// Served is what the nodes were last given: the site as an apply left it, whatever its files say now.
type Served struct {
	Nodes                 map[string]ServedNode // by name
	Users                 []string
	HeadName, HeadAddress string
	Scheduler             bool // some node runs an execd
}

// ServedNode is one node's part of it.
type ServedNode struct {
	Address string
	Mounts  []ServedMount
	Storage bool // it exports its disks
}

// ServedMount is a line of a node's fstab.
type ServedMount struct {
	Source, Path string // the source is SERVER:/PATH
	ReadOnly     bool
}

// ReadServed reads the settings back. Before the first apply they are empty.
func ReadServed(site *racks.Site) (Served, error) {
	var faults []error
	// lines gives a file's lines as fields, except lines with too few.
	lines := func(fields int, path ...string) (found [][]string) {
		data, err := os.ReadFile(site.State.NodeConf(filepath.Join(path...)))
		if !errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, err)
		}
		for line := range strings.Lines(string(data)) {
			if words := strings.Fields(line); len(words) >= fields {
				found = append(found, words)
			}
		}
		return found
	}
	served := Served{Nodes: map[string]ServedNode{}}
	for _, account := range lines(1, "common", "muster", "passwd") {
		if name, _, _ := strings.Cut(account[0], ":"); name != "+" {
			served.Users = append(served.Users, name)
		}
	}
	for _, head := range lines(3, "common", "hosts") {
		served.HeadAddress, served.HeadName = head[0], head[1]
	}
	tables, err := os.ReadDir(site.State.NodeConf("nodes"))
	if !errors.Is(err, fs.ErrNotExist) {
		faults = append(faults, err)
	}
	mounts := map[string][]ServedMount{} // by profile
	storage := map[string]bool{}
	for _, table := range tables {
		if strings.HasPrefix(table.Name(), ".") { // a file that is being written
			continue
		}
		for _, node := range lines(4, "nodes", table.Name()) {
			address, name, profile := node[0], node[1], node[2]
			if _, known := mounts[profile]; !known {
				mounts[profile] = nil
				for _, mount := range lines(4, "profiles", profile, "fstab") {
					mounts[profile] = append(mounts[profile], ServedMount{mount[0], mount[1], strings.HasPrefix(mount[3], "ro,")})
				}
				storage[profile] = lines(1, "profiles", profile, "etc/rc.d/muster_storage") != nil
				served.Scheduler = served.Scheduler || slices.ContainsFunc(lines(1, "profiles", profile, "rc.conf"), func(line []string) bool { return line[0] == "sge_execd_enable=YES" })
			}
			served.Nodes[name] = ServedNode{address, mounts[profile], storage[profile]}
		}
	}
	return served, errors.Join(faults...)
}
