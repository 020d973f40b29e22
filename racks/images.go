package racks

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
)

// CheckImage refuses an image that the store does not hold.
func (s *Site) CheckImage(name string) error {
	if err := CheckLabel("an image", name); err != nil {
		return err
	}
	if _, err := os.Stat(s.State.ImageRoot(name)); err != nil {
		return fmt.Errorf("no such image: %s; `muster image list` shows what there is", name)
	}
	return s.CheckImageMunge(name)
}

// UseImage sets the nodes of set to boot image, and remembers what they booted before.
func UseImage(dir, image, set string) error {
	return switchImages(dir, set, image, func(*Node) string { return image })
}

// RollbackImage sets each node of set to boot what it booted before its last change.
func RollbackImage(dir, set string) error {
	return switchImages(dir, set, "", func(node *Node) string { return node.Get("previous_image") })
}

// switchImages changes every node in one write of nodes.csv. If set is a whole
// group and all went to one image, the group takes it too, for nodes that join
// later; that and the tidying after it change no node's image, so a crash between them is harmless.
func switchImages(dir, set, common string, choose func(*Node) string) error {
	err := Edit(dir, func(site *Site) error {
		nodes, err := site.Select(set)
		if err != nil {
			return err
		}
		chosen := map[string]bool{}
		if common != "" {
			chosen[common] = true
		}
		for _, node := range nodes {
			image := choose(node)
			if image == "" {
				return fmt.Errorf("%s has no earlier image to go back to", node.Name)
			}
			chosen[image] = true
			if err := site.pinImage(node, image); err != nil {
				return err
			}
		}
		for _, image := range SortedKeys(chosen) {
			if err := site.CheckImage(image); err != nil {
				return err
			}
			if len(chosen) == 1 {
				return site.setGroupImage(set, image)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return Edit(dir, func(site *Site) error {
		nodes, err := site.Select(set)
		nodes = slices.DeleteFunc(nodes, func(node *Node) bool { return node.Get("image") != node.Profile.Image })
		return cmp.Or(err, site.SetCell(nodes, "image", ""))
	})
}

func (s *Site) pinImage(node *Node, image string) error {
	if current := node.Image; current != image {
		if err := s.SetCell([]*Node{node}, "previous_image", current); err != nil {
			return err
		}
	}
	return s.SetCell([]*Node{node}, "image", image)
}

func (s *Site) setGroupImage(set, image string) error {
	if set == "@all" {
		return s.SetSetting([]string{"boot"}, "image", image)
	}
	if group, isGroup := strings.CutPrefix(set, "@"); isGroup && checkGroupName(group) == nil {
		return s.SetSetting([]string{"groups", group}, "image", image)
	}
	return nil
}
