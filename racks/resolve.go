package racks

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
)

// Resolved is all that applies to a node, from its own cells, its groups and the site. Services read it, and work none of it out again.
type Resolved struct {
	Image      string     // what it boots next; empty if it has none
	RootServer netip.Addr // the NFS server of that image
	Profile    *Profile
	Power      Wiring
	Addresses  []Address // on Profile.Networks
}

// Profile is the part that nodes share if they have the same groups, layout and wipe.
type Profile struct {
	Key        string // the same for just those nodes
	Groups     []string
	Image      string // of the nodes that name none
	LayoutName string
	Layout     Layout
	Wipe       bool // diskprep may take a disk that is not its own
	Diskless   bool // it is meant to run in RAM
	Mounts     []Mount
	Loader     Loader
	Role       Role
	Resources  map[string]int // counted, on each node
	Networks   []string       // the extra ones, in order
	Links      []Link         // to those of them that are not the BMCs'
	Storage    StorageDisks   // of a storage node
}

// Resolve fills in each node's Resolved. Load does so, and the methods that change a site keep it up to date.
func (s *Site) Resolve() {
	s.profiles = map[string]*Profile{}
	s.resolve(s.Nodes)
}

func (s *Site) resolve(nodes []*Node) {
	for _, node := range nodes {
		key := node.Get("groups") + "/" + node.Get("layout") + "/" + node.Get("wipe")
		profile := s.profiles[key]
		if profile == nil {
			profile = s.newProfile(key, node)
			s.profiles[key] = profile
		}
		addresses := s.addressesOf(node, profile.Networks)
		node.Resolved = Resolved{
			Image: cmp.Or(node.Get("image"), profile.Image), RootServer: s.rootServer(node), Profile: profile, Addresses: addresses,
			Power: Wiring{BMC: s.bmcOf(node, addresses), Outlets: splitOutlets(node.Get("outlet")), Console: node.Get("console")},
		}
	}
}

func (s *Site) newProfile(key string, node *Node) *Profile {
	var inherited Group // each setting from the first group that has it
	for _, name := range node.Groups {
		inherited.Image, inherited.Layout = cmp.Or(inherited.Image, s.Groups[name].Image), cmp.Or(inherited.Layout, s.Groups[name].Layout)
		inherited.Loader = inherited.over(s.Groups[name].Loader)
	}
	profile := &Profile{
		Key: key, Groups: node.Groups, Image: cmp.Or(inherited.Image, s.Boot.Image),
		LayoutName: cmp.Or(node.Get("layout"), inherited.Layout, s.Boot.Layout, defaultLayoutName), Layout: DefaultLayout,
		Wipe:     node.Get("wipe") == "yes",
		Diskless: slices.Contains(s.Health.Diskless, "all") || shareOne(s.Health.Diskless, node.Groups),
		Loader:   inherited.over(s.Boot.Loader),
	}
	profile.Role, _ = s.roleOf(node.Groups) // check reports a clash
	profile.Networks, profile.Resources = s.networksOf(node.Groups), map[string]int{}
	for _, name := range slices.Backward(node.Groups) {
		maps.Copy(profile.Resources, s.Groups[name].Resources)
	}
	profile.Diskless = profile.Diskless || profile.Role == Storage
	profile.Links, profile.Storage = s.linksOf(node.Groups, profile.Networks), s.storageOf(node.Groups)
	profile.Mounts = slices.DeleteFunc(slices.Clone(s.Mounts), func(mount Mount) bool { return !mount.appliesTo(profile) })
	if layout, declared := s.Layouts[profile.LayoutName]; declared {
		profile.Layout = layout
	}
	return profile
}

// rootServer has the racks take the servers in turn.
func (s *Site) rootServer(node *Node) netip.Addr {
	if len(s.Boot.NFSServers) == 0 {
		return s.Network.Head
	}
	return s.Boot.NFSServers[max(node.Rack-1, 0)%len(s.Boot.NFSServers)]
}

func shareOne(groups, others []string) bool {
	return slices.ContainsFunc(groups, func(group string) bool { return slices.Contains(others, group) })
}
