package imports

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"muster/racks"
)

var warewulfSign = regexp.MustCompile(`(?m)^"?(nodes|nodeprofiles)"?:[ \t]*([#{&].*)?$`)

const maxProfileName = 255

// A warewulfEntry is a node or a profile of Warewulf 4.
type warewulfEntry struct {
	Profiles []string                  `yaml:"profiles"`
	Primary  string                    `yaml:"primary network"`
	Devices  map[string]warewulfDevice `yaml:"network devices"`
}

type warewulfDevice struct {
	MAC  string `yaml:"hwaddr"`
	IP   string `yaml:"ipaddr"`
	Type string `yaml:"type"`
	// Before "primary network", a device was marked by one of these.
	Primary string `yaml:"primary"`
	Default string `yaml:"default"`
}

// readWarewulf reads Warewulf 4's nodes.conf. Profiles become groups.
func readWarewulf(r *reader, text string) error {
	r.table.Columns = []string{"name", "mac", "ip", "groups"}
	var file struct {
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
	for pair := range slices.Chunk(file.Nodes.Content, 2) {
		name, line := pair[0].Value, pair[0].Line
		var node warewulfEntry
		if err := pair[1].Decode(&node); err != nil {
			return r.yamlFault(err)
		}
		for _, profile := range slices.Backward(node.Profiles) {
			node.Primary = cmp.Or(node.Primary, file.Profiles[profile].Primary)
		}
		device, err := node.bootDevice()
		if err != nil {
			return r.fault(line, "node %s: %v", name, err)
		}
		if device.MAC == "" {
			r.note(line, "skipped node %s: its primary network device has no hwaddr", name)
			continue
		}
		ip, _, _ := strings.Cut(device.IP, "/")
		if err := r.add(line, shortName(name), device.MAC, ip, r.groupsFor(line, node.Profiles)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) yamlFault(err error) error {
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		err = errors.New(mismatch.Errors[0])
	}
	return fmt.Errorf("%s: as Warewulf's nodes.conf: %.*s", r.table.Source, maxMessage, err)
}

// bootDevice picks the device that the node boots from, and does not guess between several.
func (e warewulfEntry) bootDevice() (warewulfDevice, error) {
	if device, ok := e.Devices[e.Primary]; ok {
		return device, nil
	}
	var candidates []string
	for _, name := range slices.Sorted(maps.Keys(e.Devices)) {
		device := e.Devices[name]
		if mark := strings.ToLower(cmp.Or(device.Primary, device.Default)); mark == "true" || mark == "yes" {
			return device, nil
		}
		if name == "default" || device.MAC != "" && !strings.EqualFold(device.Type, "infiniband") {
			candidates = append(candidates, name)
		}
	}
	switch {
	case len(candidates) == 0:
		return warewulfDevice{}, nil
	case len(candidates) == 1:
		return e.Devices[candidates[0]], nil
	case slices.Contains(candidates, "default"):
		return e.Devices["default"], nil
	}
	return warewulfDevice{}, fmt.Errorf(`set "primary network" to the one of %s that it boots from`, strings.Join(candidates, ", "))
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
