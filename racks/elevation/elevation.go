// Package elevation draws racks from the front, for a terminal and as SVG.
package elevation

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"muster/racks"
)

// Colours for Look, all light enough for dark text.
const (
	Green  = "#a6dba0"
	Blue   = "#92c5de"
	Yellow = "#fee08b"
	Red    = "#f4a582"
	Grey   = "#d9d9d9"
)

// Look is how one node is shown.
type Look struct {
	Caption        string // a word or two beside the name
	State, Summary string // for List
	Colour         string // any SVG colour; a terminal shows only this package's
	Detail         string // in SVG, the tooltip
	Link           string // in SVG, where a click leads
}

// Rack is one rack's contents.
type Rack struct {
	Number  int // 0 gathers the items that have no rack
	Height  int
	Mounted []racks.RackItem // from the top down
	Loose   []racks.RackItem // those with no unit
}

// Of gives the site's racks in order.
func Of(site *racks.Site) (all []Rack) {
	byNumber := map[int]Rack{}
	for _, item := range site.RackItems() {
		rack := byNumber[item.Rack]
		if item.Unit == 0 {
			rack.Loose = append(rack.Loose, item)
		} else {
			rack.Mounted, rack.Height = append(rack.Mounted, item), max(rack.Height, item.Top())
		}
		byNumber[item.Rack] = rack
	}
	for _, number := range racks.SortedKeys(byNumber) {
		rack := byNumber[number]
		rack.Number, rack.Height = number, cmp.Or(site.RackHeight(number), rack.Height)
		slices.SortFunc(rack.Mounted, func(a, b racks.RackItem) int { return b.Unit - a.Unit })
		all = append(all, rack)
	}
	return all
}

// Nodes lists the rack's nodes.
func (r Rack) Nodes() (nodes []*racks.Node) {
	for _, item := range slices.Concat(r.Mounted, r.Loose) {
		if item.Node != nil {
			nodes = append(nodes, item.Node)
		}
	}
	return nodes
}

// Title names the rack.
func (r Rack) Title() string {
	if r.Number == 0 {
		return "no rack"
	}
	return racks.RackName(r.Number)
}

func caption(item racks.RackItem) string {
	if item.Controller != "" {
		return "power controller " + item.Label
	}
	return item.Label
}

// Choose gives the racks that are named, or all. It takes 3, rack3 and @rack3 alike.
func Choose(all []Rack, names []string) (chosen []Rack, err error) {
	if len(names) == 0 {
		return all, nil
	}
	for _, name := range names {
		number, err := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(name, "@"), "rack"))
		i := slices.IndexFunc(all, func(rack Rack) bool { return rack.Number == number })
		if err != nil || i < 0 {
			return nil, fmt.Errorf("no such rack in the site: %q", name)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}
