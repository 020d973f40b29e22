package inventory

import (
	"slices"
	"strings"

	"muster/racks"
	"muster/racks/nodeset"
)

// Ansible gives what an inventory script prints for --list.
func Ansible(site *racks.Site) map[string]any {
	hosts := make(map[string]any, len(site.Nodes))
	for _, node := range site.Nodes {
		hosts[node.Name] = HostVariables(site, node)
	}
	names := racks.Names(site.Nodes)
	slices.SortFunc(names, nodeset.Compare)
	inventory := map[string]any{
		"_meta": map[string]any{"hostvars": hosts},
		// The variables are not those of `all`, which would reach the hosts of the admin's other inventories.
		nodesGroup: map[string]any{"hosts": names, "vars": map[string]any{
			"muster_cluster": site.Name, "muster_domain": site.Network.Domain,
			"muster_head": site.Head.Name, "muster_head_ip": site.Network.Head,
			// The default is in the user's home, and root's is read-only on a node.
			"ansible_remote_tmp": "/tmp",
		}},
	}
	groups := Groups(site)
	for _, name := range racks.SortedKeys(groups) {
		spelled := ansibleName(name)
		for inventory[spelled] != nil || spelled == "ungrouped" || spelled != name && groups[spelled] != nil {
			spelled += "_"
		}
		inventory[spelled] = map[string]any{"hosts": groups[name]}
	}
	return inventory
}

// nodesGroup holds every node.
const nodesGroup = "muster_nodes"

// ansibleName spells a group as a variable's name, as Ansible wants.
func ansibleName(group string) string {
	if group[0] >= '0' && group[0] <= '9' {
		group = "_" + group
	}
	return strings.NewReplacer("-", "_", ".", "_").Replace(group)
}

// HostVariables gives what an inventory script prints for --host. A cell that is empty makes no variable.
func HostVariables(site *racks.Site, node *racks.Node) map[string]any {
	addresses, columns := map[string]any{}, map[string]any{}
	variables := map[string]any{
		"ansible_host": node.IP, "muster_ip": node.IP, "muster_mac": node.MAC.String(), "muster_cores": node.Slots(),
		"muster_role": node.Profile.Role, "muster_addresses": addresses, "muster_columns": columns,
	}
	for _, address := range node.Addresses {
		addresses[address.Network] = address.IP
	}
	for name, value := range map[string]any{"rack": node.Rack, "unit": node.Unit, "image": node.Image, "bmc": node.Power.BMC} {
		if value != 0 && value != "" {
			variables["muster_"+name] = value
		}
	}
	for _, column := range site.Columns[len(racks.BaseColumns):] {
		if cell := node.Get(column); cell != "" && !racks.NamesSecret(column) {
			columns[column] = plainText(cell)
		}
	}
	return variables
}

// plainText keeps Ansible from running a cell as a template.
func plainText(cell string) any {
	if strings.Contains(cell, "{") {
		return map[string]string{"__ansible_unsafe": cell}
	}
	return cell
}
