package racks

import (
	"cmp"
	"fmt"
	"strconv"
)

// Thing is anything that takes units or outlets. At most one of Node and Controller is set.
type Thing struct {
	Place
	Label      string
	Outlets    []Outlet
	Node       *Node
	Controller string
}

// Things lists the equipment, the controllers and the nodes, in that order.
func (s *Site) Things() []Thing {
	things := make([]Thing, 0, len(s.Equipment)+len(s.Controllers)+len(s.Nodes))
	for _, e := range s.Equipment {
		things = append(things, Thing{Place: e.Place, Label: e.Label, Outlets: splitOutlets(e.Outlet)})
	}
	for _, name := range SortedKeys(s.Controllers) {
		things = append(things, Thing{Place: s.Controllers[name].Place, Label: name, Controller: name})
	}
	for _, node := range s.Nodes {
		things = append(things, Thing{Place: node.Place(), Label: node.Name, Outlets: node.Outlets(), Node: node})
	}
	return things
}

// RackHeight gives the height that the site states for a rack, or zero.
func (s *Site) RackHeight(rack int) int { return s.Racks[strconv.Itoa(rack)].Height }

func (t *Thing) String() string {
	switch {
	case t.Node != nil:
		return t.Node.String()
	case t.Controller != "":
		return fmt.Sprintf("the controller %s (%s)", t.Controller, SettingsFile)
	}
	return fmt.Sprintf("%q (%s)", t.Label, SettingsFile)
}

type position struct{ rack, unit int }

func (p position) String() string { return fmt.Sprintf("%d of rack %d", p.unit, p.rack) }

// holders records which thing has each unit, or each outlet or other connection.
type holders[Key comparable] map[Key]*Thing

func (h holders[Key]) take(kind string, key Key, thing *Thing) error {
	other, taken := h[key]
	if !taken {
		h[key] = thing
		return nil
	}
	if other.Node != nil && other.Node.source == "" {
		thing, other = other, thing // blame the one that is being changed
	}
	return fmt.Errorf("%s cannot have %s %v: %s has it", thing, kind, key, other)
}

// checkRoom finds two things in one unit or outlet, or behind one BMC or serial port.
func (s *Site) checkRoom() error {
	things := s.Things()
	units, wires := make(holders[position], len(things)), holders[string]{}
	for i := range things {
		if err := cmp.Or(s.takeUnits(units, &things[i]), s.takeWires(wires, &things[i])); err != nil {
			return err
		}
	}
	return nil
}

func (s *Site) takeUnits(units holders[position], thing *Thing) error {
	if thing.Unit == 0 {
		return nil
	}
	if height := cmp.Or(s.RackHeight(thing.Rack), maxUnit); thing.Top() > height {
		return fmt.Errorf("%s reaches unit %d, but rack %d has %d", thing, thing.Top(), thing.Rack, height)
	}
	for unit := thing.Unit; unit <= thing.Top(); unit++ {
		if err := units.take("unit", position{thing.Rack, unit}, thing); err != nil {
			return err
		}
	}
	return nil
}

func (s *Site) takeWires(wires holders[string], thing *Thing) (err error) {
	take := func(kind, name string) {
		if err == nil && name != "" {
			err = wires.take("the", kind+" "+name, thing)
		}
	}
	for _, outlet := range thing.Outlets {
		if _, known := s.Controllers[outlet.Controller]; !known {
			return fmt.Errorf("%s is plugged into %s, but %s has no [controllers.%s]", thing, outlet, SettingsFile, outlet.Controller)
		}
		take("outlet", outlet.String())
	}
	if thing.Node != nil {
		take("BMC", thing.Node.Get("bmc"))
		take("port", thing.Node.Get("console"))
	} else if thing.Controller != "" {
		port, _ := cleanPort(s.Controllers[thing.Controller].Address)
		take("port", port)
	}
	return err
}
