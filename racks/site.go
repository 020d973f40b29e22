// Package racks is the site: the settings in cluster.toml and the nodes in
// nodes.csv, from which everything else is derived.
package racks

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"muster/internal/platform"
	"muster/internal/state"
)

// The two files of a site.
const (
	SettingsFile = "cluster.toml"
	NodesFile    = "nodes.csv"
)

// OverlaysDir holds the site's files for the nodes' /etc. That is in RAM, hence the limit on each overlay.
const (
	OverlaysDir     = "overlays"
	MaxOverlayBytes = 4 << 20
)

// Site is a cluster's whole description, loaded and checked.
type Site struct {
	Settings
	Dir      string // absolute
	Platform platform.Platform
	State    state.Layout
	Columns  []string
	Nodes    []*Node // in the file's order

	profiles      map[string]*Profile // by Key
	settingsText  string
	saved         Text   // as read
	nodesChanged  bool   // since then, by Import, SetCell, Remove or Insert
	replacedNodes string // from SetText
	title, footer []string
}

// Load reads and checks the site in dir.
func Load(dir string) (*Site, error) {
	site, err := LoadUnchecked(dir)
	if err != nil {
		return nil, err
	}
	return site, site.check()
}

// LoadUnchecked stops short of the checks between nodes, so that a command can fix a clash.
func LoadUnchecked(dir string) (*Site, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	site := &Site{Dir: dir, Columns: slices.Clone(BaseColumns)}
	text, err := ReadText(filepath.Join(dir, SettingsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoSite(dir)
	} else if err != nil {
		return nil, err
	}
	if err := site.useSettings(text); err != nil {
		return nil, err
	}
	if err := site.OpenState(); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, NodesFile)
	if text, err = ReadText(path); err != nil {
		return nil, err
	}
	site.saved = Text{site.settingsText, text}
	return site, site.parseNodes(path, text)
}

func errNoSite(dir string) error {
	return fmt.Errorf("no site in %s: run `muster init`, or name the site with --site or MUSTER_SITE", dir)
}

func (s *Site) parseNodes(path, text string) error {
	table, err := ReadTable(path, text)
	if err != nil {
		return err
	}
	s.title, s.footer = table.Title, table.Footer
	s.addColumns(table.Columns...)
	s.Nodes = make([]*Node, 0, len(table.Rows))
	for _, row := range table.Rows {
		node, err := table.node(row)
		if err != nil {
			return err
		}
		if node.Name == "" || !node.IP.IsValid() {
			return node.fault("the name or the address is missing; `muster node add` and `muster node import` choose them")
		}
		node.comments = row.Comments
		s.Nodes = append(s.Nodes, node)
	}
	s.Resolve()
	return nil
}

func (s *Site) addColumns(columns ...string) {
	for _, column := range columns {
		if column != "" && !slices.Contains(s.Columns, column) {
			s.Columns = append(s.Columns, column)
		}
	}
}

// stateDir is the system's own for the system's site, and DIR.state for a site elsewhere.
func (s *Site) stateDir() string {
	if s.Head.State == "" && s.Dir == platform.This().SiteDir {
		return s.Platform.StateDir
	}
	return cmp.Or(s.Head.State, s.Dir+".state")
}

// OpenState sets State from what is on disk now. Load does so; call it again after Dir, Platform or STATE has changed.
func (s *Site) OpenState() (err error) {
	s.State, err = state.Open(s.stateDir(), s.Head.Private)
	return err
}
