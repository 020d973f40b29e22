package elevation

import (
	"slices"

	"muster/racks"
)

// Item is one thing in a rack, for scripts.
type Item struct {
	Rack    int      `json:"rack"`
	Unit    int      `json:"unit"`
	Height  int      `json:"height"`
	Kind    string   `json:"kind"` // node, controller or equipment
	Name    string   `json:"name"`
	Outlets []string `json:"outlets,omitempty"`
	State   string   `json:"state,omitempty"`
}

// List gives what the drawings show.
func List(all []Rack, look func(*racks.Node) Look) []Item {
	items := []Item{}
	for _, rack := range all {
		for _, thing := range slices.Concat(rack.Mounted, rack.Loose) {
			item := Item{Rack: thing.Rack, Unit: thing.Unit, Height: max(thing.Height, 1), Kind: "equipment", Name: thing.Label}
			if thing.Node != nil {
				item.Kind, item.State = "node", look(thing.Node).State
			} else if thing.Controller != "" {
				item.Kind = "controller"
			}
			for _, outlet := range thing.Outlets {
				item.Outlets = append(item.Outlets, outlet.String())
			}
			items = append(items, item)
		}
	}
	return items
}
