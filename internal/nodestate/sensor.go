package nodestate

import (
	"regexp"
	"strings"

	sge "muster/sge-port"
)

// Sensor is what a node's health sensor last said.
type Sensor sge.Reading

// Fault is one thing that a sensor finds.
type Fault struct {
	Kind string // one of racks.FaultKinds, or that of one of the site's checks
	Text string
}

var faultPattern = regexp.MustCompile(`\[([a-z]+(?::[a-z0-9_-]+)?)\] ([^[]*)`)

// EachFault splits Faults.
func (s Sensor) EachFault() (faults []Fault) {
	for _, match := range faultPattern.FindAllStringSubmatch(s.Faults, -1) {
		faults = append(faults, Fault{match[1], strings.TrimSpace(match[2])})
	}
	return faults
}

func (r *Report) addSensors(readings map[string]sge.Reading) {
	for i := range r.Nodes {
		if reading, heard := readings[r.Nodes[i].Name]; heard {
			r.Nodes[i].Sensor = new(Sensor(reading))
		}
	}
}
