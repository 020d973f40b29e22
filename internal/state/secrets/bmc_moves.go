package secrets

import (
	"errors"
	"io/fs"
	"os"

	"muster/internal/state"
	"muster/internal/state/machines"
	"muster/racks"
)

// A node's own password is in a file with the name that it had at the last apply. While its machine is between
// names, or out of the site, the file is parked under the MAC. Each step is one rename, so two nodes can swap names under a kill.

// fileNames gives the file to write for each node.
func fileNames(site *racks.Site, nodes []*racks.Node) ([]string, error) {
	tracker, err := machines.Read(site)
	if err != nil {
		return nil, err
	}
	applied, names := tracker.Applied(), racks.Names(nodes)
	for i, node := range nodes {
		_, err := os.Stat(site.State.BMCPasswords(node.MAC.String()))
		if was, known := applied[node.Name]; !known || tracker.Find(was) != node || err == nil {
			names[i] = node.MAC.String()
		}
	}
	return names, nil
}

// ParkBMCPasswords parks the passwords of the machines that have left their names since the last apply.
func ParkBMCPasswords(site *racks.Site, tracker *machines.Tracker) (moved bool, err error) {
	return movePasswords(site, func(files map[string]bool, move func(from, to string)) {
		for name, was := range tracker.Applied() {
			if files[name] && tracker.Now(was).Name != name {
				move(name, was.MAC)
			}
		}
	})
}

// UnparkBMCPasswords gives parked passwords the names that their machines had at the last apply.
func UnparkBMCPasswords(site *racks.Site, tracker *machines.Tracker) (moved bool, err error) {
	return movePasswords(site, func(files map[string]bool, move func(from, to string)) {
		for name, machine := range tracker.Applied() {
			if files[machine.MAC] {
				move(machine.MAC, name)
			} else if node := tracker.Named(name); node != nil && !files[name] {
				// It was parked under the MAC that is now the second.
				if macs := node.MACs(); len(macs) > 1 && files[macs[1].String()] {
					move(macs[1].String(), name)
				}
			}
		}
	})
}

func movePasswords(site *racks.Site, plan func(files map[string]bool, move func(from, to string))) (moved bool, err error) {
	dir := site.State.BMCPasswords()
	unlock, err := state.LockDir(dir)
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
		moved, err = true, errors.Join(err, os.Rename(site.State.BMCPasswords(from), site.State.BMCPasswords(to)))
	})
	if moved {
		err = errors.Join(err, state.Sync(dir))
	}
	return moved, err
}
