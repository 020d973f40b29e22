// Package survey takes what the nodes' health sensors say into their records, and into Nagios's verdicts.
package survey

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"muster/internal/nodestate"
	"muster/racks"
	"muster/services/health"
)

// Findings sorts the nodes by what a survey says of them.
type Findings struct {
	Sound   int
	Pending []*racks.Node // sound, but set to boot another image than they run
	Faulty  []*racks.Node
	Silent  []*racks.Node
	Off     []*racks.Node
}

// String sums the findings up in a line.
func (f Findings) String() string {
	line := fmt.Sprintf("%d of %d nodes are sound", f.Sound, f.Sound+len(f.Faulty)+len(f.Silent)+len(f.Off))
	mention := func(what string, nodes []*racks.Node) {
		if len(nodes) > 0 {
			line += ". " + what + ": " + racks.Fold(nodes)
		}
	}
	mention("Yet to boot their new image", f.Pending)
	mention("Faulty", f.Faulty)
	mention("Silent", f.Silent)
	mention("Off on purpose", f.Off)
	return line
}

// Run asks qmaster what every sensor says. It writes Nagios's verdicts, and adds what changed to the records.
func Run(ctx context.Context, site *racks.Site) (Findings, error) {
	nodes, _ := racks.SplitByJobs(site.Nodes) // the sensor is execd's
	report, err := collect(ctx, site, nodes, nodestate.AskQueues|nodestate.AskOff)
	if err != nil {
		return Findings{}, err
	}
	findings, verdicts := judge(nodes, report.Nodes)
	// They hold for a few of Nagios's rounds, and for a survey from cron.
	expiry := time.Now().Add(5*time.Minute + 6*time.Duration(site.Nagios.CheckSeconds)*time.Second)
	var writeErr error
	err = health.Edit(site, func(records health.Records, now time.Time) {
		observe(records, nodes, report.Nodes, now)
		writeErr = health.WriteVerdicts(site, expiry, verdicts)
	})
	return findings, errors.Join(err, writeErr, report.OffErr)
}

func collect(ctx context.Context, site *racks.Site, nodes []*racks.Node, more nodestate.Sources) (nodestate.Report, error) {
	if !site.Services.Scheduler {
		return nodestate.Report{}, errors.New("the site has no scheduler (services.scheduler), so no node runs a health sensor")
	}
	report := nodestate.Collect(ctx, site, nodes, nodestate.AskSensors|more)
	return report, report.SchedulerErr
}

func judge(nodes []*racks.Node, states []nodestate.Node) (findings Findings, verdicts []byte) {
	for i, node := range nodes {
		verdict := "0 OK - no fault"
		switch state := states[i]; {
		case state.Off != nil:
			verdict, findings.Off = "0 OK - off on purpose", append(findings.Off, node)
		case state.Sensor == nil:
			verdict, findings.Silent = "3 UNKNOWN - its sensor does not report", append(findings.Silent, node)
		case state.Sensor.Faults != "":
			verdict, findings.Faulty = "2 CRITICAL - takes no new jobs: "+state.Sensor.Faults, append(findings.Faulty, node)
		case state.RunningImage != "" && node.Image != "" && state.RunningImage != node.Image:
			verdict, findings.Pending = fmt.Sprintf("0 OK - runs %s, and boots %s next", state.RunningImage, node.Image), append(findings.Pending, node)
			findings.Sound++
		default:
			findings.Sound++
		}
		verdicts = fmt.Appendf(verdicts, "%s %s\n", node.Name, strings.Join(strings.Fields(verdict), " "))
	}
	return findings, verdicts
}
