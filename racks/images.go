package racks

import "strings"

// NodesBooting gives the nodes that are set to boot an image.
func (s *Site) NodesBooting(image string) (nodes []*Node) {
	for _, node := range s.Nodes {
		if node.Image == image {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// PinImage sets the node's own image, and records the one before it for a rollback.
func (s *Site) PinImage(node *Node, image string) error {
	if current := node.Image; current != image {
		if err := s.SetCell([]*Node{node}, "previous_image", current); err != nil {
			return err
		}
	}
	return s.SetCell([]*Node{node}, "image", image)
}

// SetGroupImage sets the image of @all or of a @group, for nodes that join later. It ignores any other set.
func (s *Site) SetGroupImage(set, image string) error {
	if set == "@all" {
		return s.SetSetting([]string{"boot"}, "image", image)
	}
	if group, isGroup := strings.CutPrefix(set, "@"); isGroup && checkGroupName(group) == nil {
		return s.SetSetting([]string{"groups", group}, "image", image)
	}
	return nil
}
