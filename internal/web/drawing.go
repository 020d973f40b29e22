package web

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"

	"muster/internal/nodestate"
	"muster/racks"
	"muster/racks/elevation"
)

const (
	// namedLimit is the most nodes that are drawn large enough to bear their names.
	namedLimit = 640
	// looseColumnHeight is how many nodes with no unit are drawn in one column.
	looseColumnHeight = 42
	fewLoose          = 8
)

// loadBands divide load per core. The last begins a little over 1, which a full node hovers around.
var loadBands = []struct {
	below float64
	label string
}{{0.1, "under 10%"}, {0.4, "10–40%"}, {0.75, "40–75%"}, {1.25, "75–125%"}, {math.Inf(1), "over 125%"}}

// drawing is some racks, and the key to their colours.
type drawing struct {
	ByLoad, Dense bool
	Racks         []rackDrawing
	Legend        []legendEntry
}

type rackDrawing struct {
	Number int    // 0 for nodes in no rack
	Cells  []cell // from the top down
}

// cell is one unit of a rack. It is empty if it has no Class.
type cell struct {
	Unit        int
	Node        *Node
	Class       string
	Label, Note string
	Continues   bool // it is a lower unit of the item above
}

type legendEntry struct {
	Class, Label, Link string
	Count              int
}

func requestedColouring(request *http.Request) (byLoad bool, err error) {
	colour := request.URL.Query().Get("colour")
	if colour != "" && colour != "state" && colour != "load" {
		err = refuse(http.StatusBadRequest, "racks are coloured by state or load, not by %q", colour)
	}
	return colour == "load", err
}

// draw lays the racks out a cell to a unit. It does not use elevation's SVG, which is too large for 250 racks.
func (s *Snapshot) draw(elevations []elevation.Rack, byLoad bool) drawing {
	d := drawing{ByLoad: byLoad, Dense: len(elevations) > 1 && len(s.Nodes) > namedLimit}
	counts := map[string]int{}
	cellOf := func(item racks.RackItem) cell {
		if item.Node == nil {
			return cell{Class: "equipment", Label: item.Label}
		}
		drawn := nodeCell(s.byName[item.Node.Name], byLoad)
		counts[drawn.Class]++
		return drawn
	}
	for _, rack := range elevations {
		units := make([]cell, rack.Height)
		for _, item := range rack.Mounted {
			drawn := cellOf(item)
			for unit := item.Top(); unit >= item.Unit; unit-- {
				units[rack.Height-unit], drawn.Continues = drawn, true
			}
		}
		for i := range units {
			units[i].Unit = rack.Height - i
		}
		// What has no unit goes on top of its rack, or beside it if there is much.
		var loose []cell
		for _, item := range rack.Loose {
			loose = append(loose, cellOf(item))
		}
		if len(loose) <= fewLoose {
			units, loose = append(loose, units...), nil
		}
		if len(units) > 0 {
			d.Racks = append(d.Racks, rackDrawing{rack.Number, units})
		}
		for column := range slices.Chunk(loose, looseColumnHeight) {
			d.Racks = append(d.Racks, rackDrawing{rack.Number, column})
		}
	}
	d.Legend = legend(byLoad, counts)
	return d
}

func nodeCell(node *Node, byLoad bool) cell {
	drawn := cell{Node: node, Label: node.Name, Class: node.Summary, Note: node.Summary}
	if byLoad {
		drawn.Class, drawn.Note = "unheard", "no load heard"
	}
	if byLoad && node.Load != nil {
		share, band := *node.Load/float64(node.Cores), 0
		for share >= loadBands[band].below {
			band++
		}
		drawn.Class, drawn.Note = "load"+strconv.Itoa(band), fmt.Sprintf("%.0f%%", 100*share)
	}
	return drawn
}

func legend(byLoad bool, counts map[string]int) (entries []legendEntry) {
	if byLoad {
		for i, band := range loadBands {
			class := "load" + strconv.Itoa(i)
			entries = append(entries, legendEntry{Class: class, Label: band.label, Count: counts[class]})
		}
		return append(entries, legendEntry{Class: "unheard", Label: "not heard", Count: counts["unheard"]})
	}
	for _, state := range nodestate.Summaries {
		filter := state
		if state == nodestate.Unreachable { // which would list those that are off too
			filter = nodestate.Down
		}
		if counts[state] > 0 {
			entries = append(entries, legendEntry{state, state, "/nodes?state=" + filter, counts[state]})
		}
	}
	return entries
}
