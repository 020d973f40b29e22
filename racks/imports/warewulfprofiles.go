package imports

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"muster/racks"
)

// maxProfileWork bounds the profiles and settings merged over all nodes.
const maxProfileWork = 5_000_000

// A warewulfEntry is a node or a profile of Warewulf 4.
type warewulfEntry struct {
	Profiles []string                  `yaml:"profiles"`
	Primary  string                    `yaml:"primary network"`
	Devices  map[string]warewulfDevice `yaml:"network devices"`
	IPMI     warewulfIPMI              `yaml:"ipmi"`
	// Early releases have these in place of ipmi.
	OldIP       string `yaml:"ipmi ipaddr"`
	OldUser     string `yaml:"ipmi username"`
	OldPassword string `yaml:"ipmi password"`

	Unread map[string]unreadValue `yaml:",inline"`
}

type warewulfIPMI struct {
	IP       string `yaml:"ipaddr"`
	User     string `yaml:"username"`
	Password string `yaml:"password"`
}

type warewulfDevice struct {
	MAC  string `yaml:"hwaddr"`
	IP   string `yaml:"ipaddr"`
	Type string `yaml:"type"`
	// Before "primary network", a device was marked by one of these.
	Primary string `yaml:"primary"`
	Default string `yaml:"default"`
}

type unreadValue struct{}

func (*unreadValue) UnmarshalYAML(*yaml.Node) error { return nil }

func (d warewulfDevice) address() string {
	address, _, _ := strings.Cut(d.IP, "/")
	return address
}

// primaryDevice names the device that the file marks as the primary, or else the one named default, if there is one.
func (e warewulfEntry) primaryDevice() string {
	marked := slices.DeleteFunc(racks.SortedKeys(e.Devices), func(name string) bool {
		mark := strings.ToLower(cmp.Or(e.Devices[name].Primary, e.Devices[name].Default))
		return mark != "true" && mark != "yes"
	})
	for _, name := range slices.Concat([]string{e.Primary}, marked, []string{"default"}) {
		if _, exists := e.Devices[name]; exists {
			return name
		}
	}
	return ""
}

// take lays another entry's settings over these.
func (e *warewulfEntry) take(over warewulfEntry) {
	e.Primary = cmp.Or(over.Primary, e.Primary)
	e.IPMI = warewulfIPMI{
		IP: cmp.Or(over.IPMI.IP, over.OldIP, e.IPMI.IP), User: cmp.Or(over.IPMI.User, over.OldUser, e.IPMI.User),
		Password: cmp.Or(over.IPMI.Password, over.OldPassword, e.IPMI.Password),
	}
	for name, top := range over.Devices {
		under := e.Devices[name]
		e.Devices[name] = warewulfDevice{
			MAC: cmp.Or(top.MAC, under.MAC), IP: cmp.Or(top.IP, under.IP), Type: cmp.Or(top.Type, under.Type),
			Primary: cmp.Or(top.Primary, under.Primary), Default: cmp.Or(top.Default, under.Default),
		}
	}
	maps.Copy(e.Unread, over.Unread)
}

type warewulfProfiles struct {
	entries map[string]warewulfEntry
	work    int
}

// resolve merges a node with its profiles in Warewulf's order: a profile goes over those that it names,
// a later one over an earlier one, and the node over them all. ~NAME anywhere takes a profile out.
func (p *warewulfProfiles) resolve(own warewulfEntry) warewulfEntry {
	node := warewulfEntry{Devices: map[string]warewulfDevice{}, Unread: map[string]unreadValue{}}
	seen := map[string]bool{}
	var visit func(names []string)
	visit = func(names []string) {
		p.work += len(names)
		for _, name := range names {
			if !seen[name] {
				seen[name] = true
				visit(p.entries[name].Profiles)
				node.Profiles = append(node.Profiles, name)
			}
		}
	}
	visit(own.Profiles)
	node.Profiles = slices.DeleteFunc(node.Profiles, func(name string) bool { return strings.HasPrefix(name, "~") || seen["~"+name] })
	for _, name := range node.Profiles {
		p.work += len(p.entries[name].Devices) + len(p.entries[name].Unread)
		node.take(p.entries[name])
	}
	node.take(own)
	return node
}
