package health

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"muster/racks"
	sge "muster/sge-port"
)

// Findings sorts the nodes that a survey has something to say of.
type Findings struct {
	Faulty  []*racks.Node
	Silent  []*racks.Node
	Pending []*racks.Node // set to boot another image than they run
}

// Survey asks qmaster what every sensor says. It writes Nagios's verdicts, and adds what changed to the records.
func Survey(ctx context.Context, site *racks.Site) (Findings, error) {
	cell := sge.CellOf(site)
	readings, err := cell.Readings(ctx)
	if err != nil {
		return Findings{}, err
	}
	state, err := cell.State(ctx)
	if err != nil {
		return Findings{}, err
	}
	findings, verdicts := judge(site, readings)
	// They hold for a few of Nagios's rounds, and for a survey from cron.
	expiry := time.Now().Add(5*time.Minute + 6*time.Duration(site.Nagios.CheckSeconds)*time.Second)
	var keepErr error
	err = edit(site, func(records Records, now time.Time) {
		records.observe(site.Nodes, readings, state.Hosts, now)
		keepErr = keep(site, verdictsFile, fmt.Appendf(nil, "%d\n%s", expiry.Unix(), verdicts))
	})
	return findings, errors.Join(err, keepErr)
}

func judge(site *racks.Site, readings map[string]sge.Reading) (findings Findings, verdicts []byte) {
	for _, node := range site.Nodes {
		reading, heard := readings[node.Name]
		verdict, next := "0 OK - no fault", node.Image
		switch {
		case !heard:
			verdict, findings.Silent = "3 UNKNOWN - its sensor does not report", append(findings.Silent, node)
		case reading.Faults != "":
			verdict, findings.Faulty = "2 CRITICAL - takes no new jobs: "+reading.Faults, append(findings.Faulty, node)
		case reading.Image != "" && next != "" && reading.Image != next:
			verdict, findings.Pending = fmt.Sprintf("0 OK - runs %s, and boots %s next", reading.Image, next), append(findings.Pending, node)
		}
		verdicts = fmt.Appendf(verdicts, "%s %s\n", node.Name, strings.Join(strings.Fields(verdict), " "))
	}
	return findings, verdicts
}

func (r Records) observe(nodes []*racks.Node, readings map[string]sge.Reading, hosts map[string]sge.Host, now time.Time) {
	var lost []*Record
	vanished := 0
	for _, node := range nodes {
		record := r.of(node, now)
		if reading, heard := readings[node.Name]; heard {
			record.hear(reading, now)
		} else if strings.Contains(hosts[node.Name].Flags, "d") { // it was stopped on purpose
			record.Heard, record.Missed = false, false
		} else if record.Heard {
			// One miss may be no more than a restart of qmaster.
			if vanished++; record.Missed {
				lost = append(lost, record)
			}
			record.Missed = true
		}
	}
	// When most of the cluster goes at once, the room or the head has failed.
	outage := vanished > 2 && vanished > len(nodes)/2
	for _, record := range lost {
		if record.Heard, record.Missed = false, false; !outage {
			record.add(now, Down, "stopped answering the scheduler")
			record.Open = append(record.Open, Down)
		}
	}
}

var faultPattern = regexp.MustCompile(`\[([a-z]+)\] ([^[]*)`)

func (r *Record) hear(reading sge.Reading, now time.Time) {
	var open []string
	for _, fault := range faultPattern.FindAllStringSubmatch(reading.Faults, -1) {
		if open = append(open, fault[1]); !slices.Contains(r.Open, fault[1]) {
			r.add(now, fault[1], strings.TrimSpace(fault[2]))
		}
	}
	for _, kind := range slices.Compact(r.Open) {
		if !slices.Contains(open, kind) {
			r.add(now, Fixed, kind)
		}
	}
	r.Open, r.Heard, r.Missed, r.MemoryMiB = open, true, false, max(r.MemoryMiB, reading.MemoryMiB)
}
