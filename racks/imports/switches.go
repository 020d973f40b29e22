package imports

import (
	"maps"
	"slices"
	"strings"

	"muster/racks"
	"muster/racks/nodeset"
)

// A switchPort holds the line on which each of its MACs first appears.
type switchPort map[racks.MAC]int

// readSwitchTable makes a node of each port that has one MAC, in port order.
func readSwitchTable(r *reader, text string) error {
	r.table.Columns = []string{"mac", "switch_port"}
	ports, err := r.switchPorts(text)
	if err != nil {
		return err
	}
	portOf := map[racks.MAC]string{}
	for _, name := range slices.SortedFunc(maps.Keys(ports), nodeset.Compare) {
		if port := ports[name]; len(port) > 1 {
			r.note(slices.Min(slices.Collect(maps.Values(port))), "skipped port %s: an uplink, with %d MACs", name, len(port))
			continue
		}
		for mac, line := range ports[name] {
			if first, seen := portOf[mac]; seen {
				r.note(line, "skipped port %s: its MAC %s is also on %s", name, mac, first)
			} else if err := r.add(line, mac.String(), name); err != nil {
				return err
			} else {
				portOf[mac] = name
			}
		}
	}
	return nil
}

func (r *reader) switchPorts(text string) (map[string]switchPort, error) {
	ports := map[string]switchPort{}
	var flagged, saysLearned bool
	for row := range switchRows(text[:min(len(text), sniffLength)]) {
		saysLearned = saysLearned || row.typed
	}
	for row := range switchRows(text) {
		mac, err := racks.ParseMAC(row.mac)
		r.accounted[mac] = true
		switch {
		case !macSpelling.MatchString(row.mac):
			// Without a port it is some other text, such as a version or a prompt.
			if row.ports != nil {
				r.bad(row.line, "%q is not a MAC address", row.mac)
			}
		case err != nil: // Well formed, so it is zero, broadcast or multicast.
		case row.own:
			r.note(row.line, "skipped %s: it is the switch's own, or behind a tunnel or filter", mac)
		case len(row.ports) == 0:
			r.note(row.line, "skipped %s: it has no port", mac)
		case len(row.ports) > 1:
			r.note(row.line, "skipped %s: it is on several ports, %s", mac, strings.Join(row.ports, " "))
		case !row.knownLayout && saysLearned && !row.typed:
			r.note(row.line, "skipped %s: unlike other rows, it is not marked as dynamic, static or learned", mac)
		default:
			name := row.ports[0]
			if !row.knownLayout && !flagged {
				flagged = true
				r.note(row.line, "warning: the layout of this MAC table is not known; took %s for the port here, and read the other rows likewise: check the nodes", name)
			}
			if ports[name] == nil {
				if len(ports) == racks.MaxNodes {
					return nil, r.fault(row.line, "more than the limit of %d ports", racks.MaxNodes)
				}
				ports[name] = switchPort{}
			}
			if ports[name][mac] == 0 {
				ports[name][mac] = row.line
			}
		}
	}
	return ports, nil
}
