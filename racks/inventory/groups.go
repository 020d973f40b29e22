// Package inventory describes the site to Ansible and ClusterShell.
package inventory

import (
	"slices"

	"muster/racks"
	"muster/racks/nodeset"
)

// rolePrefix keeps a role's group apart from a site's group of the same name, such as login.
const rolePrefix = "role_"

// Groups gives the sorted members of each of the site's groups, racks and roles.
// A group of the site's own wins over a role's that has its name.
func Groups(site *racks.Site) map[string][]string {
	groups := map[string][]string{}
	for name := range site.Groups {
		groups[name] = []string{}
	}
	byRole := map[racks.Role][]string{racks.Compute: {}, racks.Login: {}, racks.Storage: {}}
	for _, node := range site.Nodes {
		for _, name := range node.Groups {
			groups[name] = append(groups[name], node.Name)
		}
		if rack := racks.RackName(node.Rack); node.Rack != 0 {
			groups[rack] = append(groups[rack], node.Name)
		}
		byRole[node.Profile.Role] = append(byRole[node.Profile.Role], node.Name)
	}
	for role, names := range byRole {
		if name := rolePrefix + string(role); groups[name] == nil {
			groups[name] = names
		}
	}
	for _, names := range groups {
		slices.SortFunc(names, nodeset.Compare)
	}
	return groups
}
