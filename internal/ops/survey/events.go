package survey

import (
	"slices"
	"time"

	"muster/internal/nodestate"
	"muster/racks"
	"muster/services/health"
)

// observe adds to the records what has changed since the last survey.
func observe(records health.Records, nodes []*racks.Node, states []nodestate.Node, now time.Time) {
	var lost []*health.Record
	vanished, expected := 0, 0
	for i, node := range nodes {
		record, state := records.Of(node, now), states[i]
		if state.Off == nil {
			expected++
		}
		switch {
		// qmaster repeats the last reading of a node that is off for a minute.
		case state.Off != nil, state.Sensor == nil && state.Queue.Disabled:
			record.Heard, record.Missed = false, false
		case state.Sensor != nil:
			recordReading(record, *state.Sensor, now)
		case record.Heard:
			vanished++
			if record.Missed { // one miss may be no more than a restart of qmaster
				lost = append(lost, record)
			}
			record.Missed = true
		}
	}
	// When most of the cluster goes at once, the building or the head has failed.
	outage := vanished > 2 && vanished > expected/2
	for _, record := range lost {
		record.Heard, record.Missed = false, false
		if !outage {
			record.Add(now, health.Down, "stopped answering the scheduler")
			record.Open = append(record.Open, health.Down)
		}
	}
}

func recordReading(record *health.Record, sensor nodestate.Sensor, now time.Time) {
	var open []string
	for _, fault := range sensor.EachFault() {
		open = append(open, fault.Kind)
		if !slices.Contains(record.Open, fault.Kind) {
			record.Add(now, fault.Kind, fault.Text)
		}
	}
	for _, kind := range slices.Compact(record.Open) {
		if !slices.Contains(open, kind) {
			record.Add(now, health.Fixed, kind)
		}
	}
	record.Open, record.Heard, record.Missed, record.MemoryMiB = open, true, false, max(record.MemoryMiB, sensor.MemoryMiB)
}
