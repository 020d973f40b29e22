package nodestate

import (
	"cmp"
	"fmt"

	"muster/racks/elevation"
	"muster/services/power"
)

// AskForRacks is what Looks needs.
const AskForRacks = AskPorts | AskOff | AskQueues | AskPower

var colours = map[string]string{
	Idle: elevation.Green, Reachable: elevation.Green, Busy: elevation.Blue, Drained: elevation.Yellow, Alarm: elevation.Yellow,
	Unknown: elevation.Grey, Off: elevation.Grey,
}

// Looks says how to draw each node in its rack, by name.
func (r Report) Looks() map[string]elevation.Look {
	looks := make(map[string]elevation.Look, len(r.Nodes))
	for _, node := range r.Nodes {
		look := elevation.Look{Summary: node.Summary, Caption: node.Summary, State: node.Scheduler, Colour: cmp.Or(colours[node.Summary], elevation.Red)}
		if node.Power == power.Off {
			look.State = Off
		} else if node.Probed && !node.Reachable {
			look.State = Unreachable
		}
		if node.Power == power.Off && node.Off == nil {
			look.Caption = "off, unplanned"
		}
		if node.Used > 0 {
			slots := fmt.Sprintf(" %d/%d", node.Used, node.Slots)
			look.State, look.Caption = look.State+slots, look.Caption+slots
		}
		looks[node.Name] = look
	}
	return looks
}
