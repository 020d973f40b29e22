package image

import (
	"cmp"
	"fmt"
	"slices"

	"muster/internal/service"
	"muster/internal/state/history"
	"muster/racks"
)

// Use sets the nodes of set to boot image, and remembers what they booted before.
func Use(dir, image, set string) error {
	return switchImages(dir, set, image, func(*racks.Node) string { return image })
}

// Rollback sets each node of set to boot what it booted before its last change.
func Rollback(dir, set string) error {
	return switchImages(dir, set, "", func(node *racks.Node) string { return node.Get("previous_image") })
}

// switchImages changes every node in one write of nodes.csv. If set is a whole
// group and all went to one image, the group takes it too, for nodes that join
// later; that and the tidying after it change no node's image, so a crash between them is harmless.
func switchImages(dir, set, common string, choose func(*racks.Node) string) error {
	err := history.Edit(dir, func(site *racks.Site) error {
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
			if err := site.PinImage(node, image); err != nil {
				return err
			}
		}
		for _, image := range racks.SortedKeys(chosen) {
			if err := service.CheckImage(site, image); err != nil {
				return err
			}
			if len(chosen) == 1 {
				return site.SetGroupImage(set, image)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return history.Edit(dir, func(site *racks.Site) error {
		nodes, err := site.Select(set)
		nodes = slices.DeleteFunc(nodes, func(node *racks.Node) bool { return node.Get("image") != node.Profile.Image })
		return cmp.Or(err, site.SetCell(nodes, "image", ""))
	})
}
