package power

import (
	"errors"
	"io/fs"
	"os"

	"muster/racks"
)

// A node's own password is in a file with the name that it had at the last apply. While its machine is between
// names, or out of the site, the file is parked under the MAC. Each step is one rename, so two nodes can swap names under a kill.

// fileNames gives the file to write for each node.
func fileNames(site *racks.Site, nodes []*racks.Node) ([]string, error) {
	machines, err := racks.ReadMachines(site)
	if err != nil {
		return nil, err
	}
	applied, names := machines.Applied(), racks.Names(nodes)
	for i, node := range nodes {
		_, err := os.Stat(passwordFile(site, node.MAC.String()))
		if was, known := applied[node.Name]; !known || machines.Find(was) != node || err == nil {
			names[i] = node.MAC.String()
		}
	}
	return names, nil
}

// ParkPasswords parks the passwords of the machines that have left their names since the last apply.
func ParkPasswords(site *racks.Site, machines *racks.Machines) (moved bool, err error) {
	return movePasswords(site, func(files map[string]bool, move func(from, to string)) {
		for name, was := range machines.Applied() {
			if files[name] && machines.Now(was).Name != name {
				move(name, was.MAC)
			}
		}
	})
}

// SettlePasswords gives parked passwords the names that their machines had at the last apply.
func SettlePasswords(site *racks.Site, machines *racks.Machines) (moved bool, err error) {
	return movePasswords(site, func(files map[string]bool, move func(from, to string)) {
		for name, machine := range machines.Applied() {
			if files[machine.MAC] {
				move(machine.MAC, name)
			}
		}
	})
}

func movePasswords(site *racks.Site, plan func(files map[string]bool, move func(from, to string))) (moved bool, err error) {
	dir := passwordFile(site, "")
	unlock, err := racks.LockDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer unlock()
	entries, err := os.ReadDir(dir)
	files := map[string]bool{}
	for _, entry := range entries {
		files[entry.Name()] = true
	}
	plan(files, func(from, to string) {
		moved, err = true, errors.Join(err, os.Rename(passwordFile(site, from), passwordFile(site, to)))
	})
	return moved, err
}
