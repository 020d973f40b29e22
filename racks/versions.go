package racks

import (
	"slices"
	"strings"
)

// Text is one version of the site's two files.
type Text struct{ Settings, Nodes string }

// SavedText gives the files as they were read.
func (s *Site) SavedText() Text { return s.saved }

// NodesText gives nodes.csv as muster writes it.
func (s *Site) NodesText() string { return string(s.encode(s.Nodes, true)) }

// SetText makes a site that is being edited another version of itself, which is saved letter for letter.
func (s *Site) SetText(text Text) error {
	s.Columns, s.Nodes, s.replacedNodes = slices.Clone(BaseColumns), nil, text.Nodes
	if err := s.useSettings(text.Settings); err != nil {
		return err
	}
	if err := s.parseNodes("", text.Nodes); err != nil {
		return err
	}
	return s.check()
}

// ParseNodes reads a version of nodes.csv by itself: a site with no settings, and not checked.
func ParseNodes(text string) (*Site, error) {
	site := &Site{Columns: slices.Clone(BaseColumns)}
	return site, site.parseNodes(NodesFile, text)
}

// Insert puts nodes of another version behind nodes of this one, or under nil at the top. It adds those of the
// columns that they fill. Their comments are left out, since Remove leaves those in the file.
func (s *Site) Insert(behind map[*Node][]*Node, columns []string) {
	var nodes []*Node
	for _, previous := range append([]*Node{nil}, s.Nodes...) {
		if previous != nil {
			nodes = append(nodes, previous)
		}
		for _, node := range behind[previous] {
			node.comments, nodes = nil, append(nodes, node)
			for _, column := range columns {
				if node.extra[column] != "" {
					s.addColumns(column)
				}
			}
		}
	}
	s.Nodes, s.nodesChanged = nodes, true
	s.Resolve()
}

// FindHeader gives the header line of a nodes.csv and its columns, and reads no further.
func FindHeader(text string) (line string, columns []string) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if columns, _ := readHeader(line); columns != nil {
			return line, columns
		}
	}
	return "", nil
}
