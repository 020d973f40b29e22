package racks

import (
	"cmp"
	"fmt"
	"net/netip"
)

const defaultLayoutName = "default"

// Boot is the [boot] table: what a node boots unless it or one of its groups says otherwise.
type Boot struct {
	Image      string       `toml:"image"`
	Layout     string       `toml:"layout"`
	NFSServers []netip.Addr `toml:"nfs_servers"` // the head alone if empty
	// JumboFrames is for a server that muster cannot look at, as it does at the head.
	JumboFrames bool `toml:"jumbo_frames"`
	Loader
}

// Group is a [groups.NAME] table.
type Group struct {
	Image     string         `toml:"image"`
	Layout    string         `toml:"layout"`
	Role      Role           `toml:"role"`
	Resources map[string]int `toml:"resources"` // on each node
	StorageDisks
	Loader
}

// ImagesInUse lists the images that some node is set to boot.
func (s *Site) ImagesInUse() []string {
	images := map[string]bool{}
	for _, node := range s.Nodes {
		images[node.Image] = true
	}
	delete(images, "")
	return SortedKeys(images)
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
		if err := cmp.Or(checkGroupName(name), s.Groups[name].Role.check(), s.Groups[name].checkStorage(), s.checkChoice(s.Groups[name])); err != nil {
			return fmt.Errorf("[groups.%s]: %w", name, err)
		}
	}
	for _, server := range s.Boot.NFSServers {
		if !s.Network.holds(server) {
			return fmt.Errorf("boot.nfs_servers: %s is not a host address of %s", server, s.Network.CIDR)
		}
	}
	if err := s.checkChoice(Group{Image: s.Boot.Image, Layout: s.Boot.Layout, Loader: s.Boot.Loader}); err != nil {
		return fmt.Errorf("[boot]: %w", err)
	}
	return nil
}

func (s *Settings) checkChoice(choice Group) error {
	if choice.Layout != "" && !s.hasLayout(choice.Layout) {
		return fmt.Errorf("there is no [layouts.%s]", choice.Layout)
	}
	if err := choice.check(); err != nil {
		return err
	}
	if choice.Image == "" {
		return nil
	}
	return CheckLabel("an image", choice.Image)
}
