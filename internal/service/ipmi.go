package service

import (
	"strconv"

	"muster/racks"
)

// IPMITool gives the start of a command for the node's BMC, for its power or its console. No word of it needs quoting.
func IPMITool(site *racks.Site, node *racks.Node, passwordFile string) []string {
	argv := []string{"ipmitool", "-I", "lanplus", "-H", node.Power.BMC, "-U", site.Power.User, "-f", passwordFile}
	if site.Power.Cipher != 0 {
		argv = append(argv, "-C", strconv.Itoa(site.Power.Cipher))
	}
	return argv
}
