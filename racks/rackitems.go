package racks

import (
	"cmp"
	"fmt"
	"strconv"
)

// RackItem is anything that takes units or outlets. At most one of Node and Controller is set.
type RackItem struct {
	Place
	Label      string
	Outlets    []Outlet
	Node       *Node
	Controller string
}

// RackItems lists the equipment, the controllers and the nodes, in that order.
func (s *Site) RackItems() []RackItem {
	items := make([]RackItem, 0, len(s.Equipment)+len(s.Controllers)+len(s.Nodes))
	for _, e := range s.Equipment {
		items = append(items, RackItem{Place: e.Place, Label: e.Label, Outlets: splitOutlets(e.Outlet)})
	}
	for _, name := range SortedKeys(s.Controllers) {
		items = append(items, RackItem{Place: s.Controllers[name].Place, Label: name, Controller: name})
	}
	for _, node := range s.Nodes {
		items = append(items, RackItem{Place: node.Place(), Label: node.Name, Outlets: node.Power.Outlets, Node: node})
	}
	return items
}

// RackHeight gives the height that the site states for a rack, or zero.
func (s *Site) RackHeight(rack int) int { return s.Racks[strconv.Itoa(rack)].Height }

func (item *RackItem) String() string {
	switch {
	case item.Node != nil:
		return item.Node.String()
	case item.Controller != "":
		return fmt.Sprintf("the controller %s (%s)", item.Controller, SettingsFile)
	}
	return fmt.Sprintf("%q (%s)", item.Label, SettingsFile)
}

type position struct{ rack, unit int }

func (p position) String() string { return fmt.Sprintf("%d of rack %d", p.unit, p.rack) }

// holders records which item has each unit, or each outlet or other connection.
type holders[Key comparable] map[Key]*RackItem

func (h holders[Key]) take(kind string, key Key, item *RackItem) error {
	other, taken := h[key]
	if !taken {
		h[key] = item
		return nil
	}
	if other.Node != nil && other.Node.source == "" {
		item, other = other, item // blame the one that is being changed
	}
	return fmt.Errorf("%s cannot have %s %v: %s has it", item, kind, key, other)
}

// checkRackItems finds two items in one unit or outlet, or behind one BMC or serial port.
func (s *Site) checkRackItems() error {
	items := s.RackItems()
	units, wires := make(holders[position], len(items)), holders[string]{}
	for i := range items {
		if err := cmp.Or(s.takeUnits(units, &items[i]), s.takeWires(wires, &items[i])); err != nil {
			return err
		}
	}
	return checkWholeBMCs(wires, items)
}

// checkWholeBMCs finds a system on a Redfish BMC that another node has whole, by a URL with no path.
func checkWholeBMCs(wires holders[string], items []RackItem) error {
	for i, item := range items {
		if item.Node == nil || !item.Node.Power.HasRedfish() {
			continue
		}
		if server, system := item.Node.Power.Redfish(); system != "" && wires["BMC "+server] != nil {
			return wires.take("the", "BMC "+server, &items[i])
		}
	}
	return nil
}

func (s *Site) takeUnits(units holders[position], item *RackItem) error {
	if item.Unit == 0 {
		return nil
	}
	if height := cmp.Or(s.RackHeight(item.Rack), maxUnit); item.Top() > height {
		return fmt.Errorf("%s reaches unit %d, but rack %d has %d", item, item.Top(), item.Rack, height)
	}
	for unit := item.Unit; unit <= item.Top(); unit++ {
		if err := units.take("unit", position{item.Rack, unit}, item); err != nil {
			return err
		}
	}
	return nil
}

func (s *Site) takeWires(wires holders[string], item *RackItem) (err error) {
	take := func(kind, name string) {
		if err == nil && name != "" {
			err = wires.take("the", kind+" "+name, item)
		}
	}
	for _, outlet := range item.Outlets {
		if _, known := s.Controllers[outlet.Controller]; !known {
			return fmt.Errorf("%s is plugged into %s, but %s has no [controllers.%s]", item, outlet, SettingsFile, outlet.Controller)
		}
		take("outlet", outlet.String())
	}
	if item.Node != nil {
		take("BMC", item.Node.Power.BMC)
		take("port", item.Node.Power.Console)
	} else if item.Controller != "" {
		port, _ := cleanPort(s.Controllers[item.Controller].Address)
		take("port", port)
	}
	return err
}
