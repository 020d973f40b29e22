package racks

import (
	"cmp"
	"fmt"
	"net/netip"
)

const defaultLayoutName = "default"

// Boot is the [boot] table: what a node boots unless it or a group of its says otherwise.
type Boot struct {
	Image      string       `toml:"image"`
	Layout     string       `toml:"layout"`
	NFSServers []netip.Addr `toml:"nfs_servers"` // the head alone if empty
}

// Group is a [groups.NAME] table.
type Group struct {
	Image  string `toml:"image"`
	Layout string `toml:"layout"`
}

// ImageOf names the image that the node boots next, or nothing if it has none.
func (s *Site) ImageOf(node *Node) string { return cmp.Or(node.Get("image"), s.inheritedImage(node)) }

func (s *Site) inheritedImage(node *Node) string {
	return cmp.Or(s.fromGroups(node, func(group Group) string { return group.Image }), s.Boot.Image)
}

// LayoutOf gives the node's disk layout and its name.
func (s *Site) LayoutOf(node *Node) (string, Layout) {
	name := cmp.Or(node.Get("layout"), s.fromGroups(node, func(group Group) string { return group.Layout }), s.Boot.Layout, defaultLayoutName)
	if layout, declared := s.Layouts[name]; declared {
		return name, layout
	}
	return name, DefaultLayout
}

// RootServerOf gives the NFS server of the node's root. Racks take the servers in turn.
func (s *Site) RootServerOf(node *Node) netip.Addr {
	if len(s.Boot.NFSServers) == 0 {
		return s.Network.Head
	}
	return s.Boot.NFSServers[max(node.Rack-1, 0)%len(s.Boot.NFSServers)]
}

// ImagesInUse lists the images that some node is set to boot.
func (s *Site) ImagesInUse() []string {
	images := map[string]bool{}
	for _, node := range s.Nodes {
		images[s.ImageOf(node)] = true
	}
	delete(images, "")
	return SortedKeys(images)
}

// fromGroups gives a setting of the first of the node's groups that has it.
func (s *Site) fromGroups(node *Node, setting func(Group) string) string {
	for _, name := range node.Groups {
		if value := setting(s.Groups[name]); value != "" {
			return value
		}
	}
	return ""
}

func (s *Settings) hasLayout(name string) bool {
	_, declared := s.Layouts[name]
	return declared || name == defaultLayoutName
}

func (s *Settings) checkBoot() error {
	for _, name := range SortedKeys(s.Layouts) {
		if err := cmp.Or(CheckLabel("a layout", name), s.Layouts[name].Validate()); err != nil {
			return fmt.Errorf("[layouts.%s]: %w", name, err)
		}
	}
	for _, name := range SortedKeys(s.Groups) {
		if err := cmp.Or(checkGroupName(name), s.checkChoice(s.Groups[name])); err != nil {
			return fmt.Errorf("[groups.%s]: %w", name, err)
		}
	}
	for _, server := range s.Boot.NFSServers {
		if !s.Network.holds(server) {
			return fmt.Errorf("boot.nfs_servers: %s is not a host address of %s", server, s.Network.CIDR)
		}
	}
	if err := s.checkChoice(Group{Image: s.Boot.Image, Layout: s.Boot.Layout}); err != nil {
		return fmt.Errorf("[boot]: %w", err)
	}
	return nil
}

func (s *Settings) checkChoice(choice Group) error {
	if choice.Layout != "" && !s.hasLayout(choice.Layout) {
		return fmt.Errorf("there is no [layouts.%s]", choice.Layout)
	}
	if choice.Image == "" {
		return nil
	}
	return CheckLabel("an image", choice.Image)
}
