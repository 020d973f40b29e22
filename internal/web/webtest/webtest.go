// Package webtest makes up readings of a cluster of any size, for tests and benchmarks of the pages.
package webtest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"muster/internal/nodestate"
	"muster/internal/web"
	"muster/racks"
	"muster/services/nagios"
	sge "muster/sge-port"
)

const (
	nodesPerRack = 40
	cores        = 8
)

// Readings writes a site into dir, with more tables for cluster.toml. Of every 100 nodes the 10th is
// unreachable and the 20th drained, and every third is idle. Each of the others runs a job, and for each one waits.
func Readings(dir string, nodes int, settings string) (web.Readings, error) {
	site, err := writeSite(dir, nodes, settings)
	if err != nil {
		return web.Readings{}, err
	}
	r := web.Readings{Site: site, Nodes: site.Nodes, Taken: time.Now(), Records: records(dir)}
	hourAgo := sge.Time{Time: r.Taken.Add(-time.Hour)}
	for i, node := range site.Nodes {
		number, load := i+1, 0.0
		seen := nodestate.Node{
			Name: node.Name, Reachable: true, Scheduler: nodestate.Idle, Slots: cores, Load: &load,
			RunningImage: "base",
		}
		switch {
		case number%100 == 10:
			seen = nodestate.Node{Name: node.Name, Scheduler: nodestate.ExecdDown, Slots: cores}
			r.Problems = append(r.Problems, nagios.Problem{Host: node.Name, State: "down", Output: "no answer", Since: hourAgo.Time, Hard: true})
		case number%100 == 20:
			seen.Scheduler = nodestate.Drained
		case number%3 != 0:
			job := sge.Job{ID: number, Name: fmt.Sprint("run", number), Owner: fmt.Sprint("user", number%20), Slots: cores}
			running, waiting := job, job
			running.State, running.Started = "r", hourAgo
			waiting.ID, waiting.State, waiting.Submitted = nodes+number, "qw", hourAgo
			seen.Scheduler, seen.Used, seen.Jobs, load = nodestate.Busy, cores, []sge.Job{running}, float64(number%12)
			r.Report.Waiting = append(r.Report.Waiting, waiting)
		}
		seen.Summary = seen.Scheduler
		if !seen.Reachable {
			seen.Summary = nodestate.Unreachable
		} else if !site.Services.Scheduler {
			seen.Summary = nodestate.Reachable
		}
		r.Report.Nodes = append(r.Report.Nodes, seen)
	}
	return r, nil
}

func writeSite(dir string, nodes int, settings string) (*racks.Site, error) {
	table := []byte("name,mac,ip,rack,unit,cores,groups\n")
	for i := range nodes {
		rack, unit := i/nodesPerRack+1, i%nodesPerRack+1
		table = fmt.Appendf(table, "%s,0200%08x,10.5.%d.%d,%[3]d,%[4]d,%d,\n", racks.NodeName(rack, unit), i+1, rack, unit, cores)
	}
	settings = "format = 1\nname = 'made-up'\n[network]\ncidr = '10.5.0.0/16'\nhead = '10.5.0.1'\n[boot]\nimage = 'base'\n" + settings
	err := errors.Join(os.WriteFile(filepath.Join(dir, racks.NodesFile), table, 0o644), os.WriteFile(filepath.Join(dir, racks.SettingsFile), []byte(settings), 0o644))
	if err != nil {
		return nil, err
	}
	site, err := racks.Load(dir)
	if err == nil {
		site.Platform.RRDDir = filepath.Join(dir, "rrds")
	}
	return site, err
}
