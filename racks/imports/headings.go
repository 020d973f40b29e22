package imports

import (
	"regexp"
	"slices"
	"strings"

	"muster/racks"
)

// These patterns read a heading's key. They are for imports only: a nodes.csv that has such a heading keeps it as a column of its own.
const (
	bmcWord = `(bmc|ipmi|i?drac|ilom?|imm|xcc|cimc|irmc|redfish|oob)\d*`
	macWord = `(mac|hw|hardware|ethernet)(address|addr|adresse)|mac`
	// portWord is what vendors call a port on the board.
	portWord = `(lan|eth|ethernet|nic|port|lom|eno|em|igb|ixl?|bge|onboard|embedded|primary|first|host|node|system|server|pxe|boot|provisioning|\d+(gbe|gb|g)?)`
)

var (
	macKey      = regexp.MustCompile(`^` + portWord + `*(` + macWord + `)` + portWord + `*$`)
	bootKey     = regexp.MustCompile(`pxe|boot|provisioning`)
	bmcKey      = regexp.MustCompile(bmcWord)
	bmcUserKey  = regexp.MustCompile(`^` + bmcWord + `user(name)?$`)
	addressKey  = regexp.MustCompile(`(?i)(^|[^a-z])ip(v4)?([^a-z]|$|addr)|address`)
	notNodesKey = regexp.MustCompile(`gateway|gw|router|switch|pdu|ups|dns|ntp|nfs|tftp|head|mask|kvm|console|chassis|old|previous`)
	// switchKey takes the headings of a MAC table that was saved with separators.
	switchKey = regexp.MustCompile(`^(vlan(id)?|mac(address)?|type|status|state|ports?|interface|ifindex|age|aging|)$`)

	vendorKeys = map[string]*regexp.Regexp{
		"name":  regexp.MustCompile(`^((server|machine|system|computer|dns)name|fqdn)$`),
		"cores": regexp.MustCompile(`^(((number|no|num)(of)?|n|total|physical)?(cpu)?cores(total|pernode)?|(cpu)?corecount)$`),
		"rack":  regexp.MustCompile(`^rack(number|no|nr)$`),
		"unit":  regexp.MustCompile(`^(ru|racku|(u|unit|rack)position)$`),
		"bmc":   regexp.MustCompile(`^` + bmcWord + `(ip|ipv4)?(address|addr|host|hostname|url)?$`),
	}
)

// Meaning gives the column that a vendor's heading stands for, or nothing.
func Meaning(heading string) string {
	key := racks.HeadingKey(heading)
	switch {
	case racks.NamesPassword(heading) && bmcKey.MatchString(key) && !passwordDetail.MatchString(key):
		return PasswordColumn
	case macKey.MatchString(key):
		return "mac"
	}
	for column, pattern := range vendorKeys {
		if pattern.MatchString(key) {
			return column
		}
	}
	return ""
}

// passwordDetail marks a column that is about the password, or holds a former one.
var passwordDetail = regexp.MustCompile(`old|previous|date|changed|expir|hint|hash`)

func isSwitchHeader(headings []string) bool {
	keys := make([]string, len(headings))
	for i, heading := range headings {
		if keys[i] = racks.HeadingKey(heading); !switchKey.MatchString(keys[i]) {
			return false
		}
	}
	has := func(prefix string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, prefix) })
	}
	return has("vlan") && (has("port") || has("interface"))
}
