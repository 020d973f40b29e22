package imports

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"muster/racks"
)

var warewulfSign = regexp.MustCompile(`(?m)^"?(nodes|nodeprofiles)"?:[ \t]*([#{&].*)?$`)

const maxProfileName = 255

// readWarewulf reads Warewulf 4's nodes.conf. Profiles become groups.
func readWarewulf(r *reader, text string) error {
	r.table.Columns = []string{"name", "mac", "ip", "groups"}
	var file struct {
		Version  yaml.Node                `yaml:"WW_INTERNAL"`
		Profiles map[string]warewulfEntry `yaml:"nodeprofiles"`
		Nodes    yaml.Node                `yaml:"nodes"` // keeps the order and the lines
	}
	if err := r.checkYAMLEntries(text); err != nil {
		return err
	}
	var document yaml.Node
	if err := yaml.NewDecoder(strings.NewReader(text)).Decode(&document); err != nil {
		return r.yamlFault(err)
	}
	if err := (&yamlWalk{reader: r}).check(&document, "", 0, 0); err != nil {
		return err
	}
	if err := document.Decode(&file); err != nil {
		return r.yamlFault(err)
	}
	if file.Nodes.Kind != yaml.MappingNode && len(file.Nodes.Content) > 0 {
		return r.fault(file.Nodes.Line, "nodes must map each node's name to its settings")
	}
	profiles, unread := &warewulfProfiles{entries: file.Profiles}, map[string]bool{}
	for pair := range slices.Chunk(file.Nodes.Content, 2) {
		name, line := pair[0].Value, pair[0].Line
		var own warewulfEntry
		if err := pair[1].Decode(&own); err != nil {
			r.report(line, r.yamlFault(err))
			continue
		}
		// The releases that write WW_INTERNAL give the default profile to a node that names none.
		if len(own.Profiles) == 0 && !file.Version.IsZero() {
			own.Profiles = []string{"default"}
		}
		node := profiles.resolve(own)
		if profiles.work > maxProfileWork {
			return r.fault(line, "with profiles written out, the nodes have more than the limit of %d settings", maxProfileWork)
		}
		if err := r.addWarewulfNode(line, name, node); err != nil {
			return err
		}
		for setting := range node.Unread {
			unread[setting] = true
		}
	}
	r.dropSharedBMCs()
	if len(unread) > 0 {
		r.note(file.Nodes.Line, "left out these settings: %s", strings.Join(racks.SortedKeys(unread), ", "))
	}
	return nil
}

func (r *reader) addWarewulfNode(line int, name string, node warewulfEntry) error {
	for _, device := range node.Devices {
		r.accountFor(device.MAC)
	}
	boot, err := r.bootDevice(line, name, node)
	if err != nil {
		r.bad(line, "node %s: %v", name, err)
		return nil
	}
	if node.Devices[boot].MAC == "" {
		r.note(line, "skipped node %s: its primary network device has no hwaddr", name)
		return nil
	}
	if err := r.add(line, r.shortName(name), node.Devices[boot].MAC, node.Devices[boot].address(), r.groupsFor(line, node.Profiles)); err != nil {
		return err
	}
	row := len(r.table.Rows) - 1
	for _, other := range racks.SortedKeys(node.Devices) {
		if device := node.Devices[other]; other != boot && device.IP != "" {
			r.addAddresses(row, device.address())
		} else if other != boot && device.MAC != "" {
			r.note(line, "skipped the device %s of %s: it has no address, and the node does not boot from it", other, name)
		}
	}
	if node.IPMI.IP == "" {
		return nil
	}
	r.setCell(row, "bmc", node.IPMI.IP)
	if node.IPMI.Password != "" {
		r.setCell(row, PasswordColumn, node.IPMI.Password)
	}
	if user := node.IPMI.User; user != "" && user != r.Site.Power.User {
		r.note(line, "the BMC of %s has the user %s, but the site's power.user is %s", name, user, r.Site.Power.User)
	}
	return nil
}

// dropSharedBMCs gives an address that several nodes have to none of them, since muster would switch the wrong machine.
func (r *reader) dropSharedBMCs() {
	users := map[string]int{}
	for row := range r.table.Rows {
		users[r.cell(row, "bmc")]++
	}
	for row, read := range r.table.Rows {
		if bmc := r.cell(row, "bmc"); bmc != "" && users[bmc] > 1 {
			r.note(read.Line, "left out the BMC of %s: %d nodes have its address, %s", r.cell(row, "name"), users[bmc], bmc)
			r.setCell(row, "bmc", "")
			if r.cell(row, PasswordColumn) != "" {
				r.setCell(row, PasswordColumn, "")
			}
		}
	}
}

// yamlMismatch takes the decoder's message apart, since that names a Go type and quotes what may be a password.
var yamlMismatch = regexp.MustCompile(`(?s)^line (\d+): cannot unmarshal .* into (\S+)$`)

func (r *reader) yamlFault(err error) error {
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		err = errors.New(mismatch.Errors[0])
	}
	match := yamlMismatch.FindStringSubmatch(err.Error())
	if match == nil {
		return fmt.Errorf("%s: as Warewulf's nodes.conf: %.*s", r.table.Source, maxMessage, err)
	}
	line, _ := strconv.Atoi(match[1])
	wanted := map[string]string{"string": "one value", "[]string": "a list"}[match[2]]
	return r.fault(line, "Warewulf has %s here", cmp.Or(wanted, "keys with their values"))
}

// bootDevice names the device that the node boots from, and does not guess between several.
func (r *reader) bootDevice(line int, name string, node warewulfEntry) (string, error) {
	var cards, onNetwork []string
	for _, key := range racks.SortedKeys(node.Devices) {
		if device := node.Devices[key]; device.MAC != "" && !strings.EqualFold(device.Type, "infiniband") {
			cards = append(cards, key)
			if r.isOnSiteNetwork(device.address()) {
				onNetwork = append(onNetwork, key)
			}
		}
	}
	switch primary := node.primaryDevice(); {
	case primary != "" && len(onNetwork) == 1 && r.isElsewhere(node.Devices[primary].address()):
		r.note(line, "%s boots from its device %s, since %s is not on the site's network", name, onNetwork[0], primary)
		return onNetwork[0], nil
	case primary != "" || len(cards) == 0:
		return primary, nil
	case len(cards) == 1:
		return cards[0], nil
	case len(onNetwork) == 1:
		return onNetwork[0], nil
	}
	return "", fmt.Errorf(`set "primary network" to the one of %s that it boots from`, strings.Join(cards, ", "))
}

func (r *reader) groupsFor(line int, profiles []string) string {
	var groups []string
	for _, profile := range profiles {
		if len(profile) > maxProfileName {
			r.note(line, "left out a profile: %.80q is too long for a group's name", profile)
		} else if err := new(racks.Node).Set("groups", profile); err != nil {
			r.note(line, "left out a profile: %v", err)
		} else if profile != "default" {
			groups = append(groups, profile)
		}
	}
	return strings.Join(groups, " ")
}
