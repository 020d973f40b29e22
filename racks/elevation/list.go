package elevation

import (
	"slices"

	"muster/racks"
)

// Item is a node or a piece of equipment in a rack, for scripts.
type Item struct {
	Rack    int      `json:"rack"`
	Unit    int      `json:"unit"`
	Height  int      `json:"height"`
	Kind    string   `json:"kind"` // node, controller or equipment
	Name    string   `json:"name"`
	Outlets []string `json:"outlets,omitempty"`
	State   string   `json:"state,omitempty"`
	Summary string   `json:"summary,omitempty"`
}

// List gives what the drawings show.
func List(all []Rack, look func(*racks.Node) Look) []Item {
	items := []Item{}
	for _, rack := range all {
		for _, item := range slices.Concat(rack.Mounted, rack.Loose) {
			listed := Item{Rack: item.Rack, Unit: item.Unit, Height: max(item.Height, 1), Kind: "equipment", Name: item.Label}
			if item.Node != nil {
				shown := look(item.Node)
				listed.Kind, listed.State, listed.Summary = "node", shown.State, shown.Summary
			} else if item.Controller != "" {
				listed.Kind = "controller"
			}
			for _, outlet := range item.Outlets {
				listed.Outlets = append(listed.Outlets, outlet.String())
			}
			items = append(items, listed)
		}
	}
	return items
}
