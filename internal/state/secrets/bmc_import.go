package secrets

import (
	"maps"
	"slices"

	"muster/racks"
)

// SetBMCPasswords is SetBMCPassword with a password for each node.
func SetBMCPasswords(site *racks.Site, passwords map[*racks.Node]string) error {
	nodes := slices.Collect(maps.Keys(passwords))
	names, err := fileNames(site, nodes)
	if err != nil {
		return err
	}
	files := make(map[string]string, len(nodes))
	for i, node := range nodes {
		if err := CheckBMCPassword(passwords[node], node); err != nil {
			return err
		}
		files[names[i]] = passwords[node]
	}
	return writeBMCPasswords(site, files)
}
