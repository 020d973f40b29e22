// Package checks watches the site's own health checks across the nodes, and bounds how many nodes one may take out.
package checks

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"muster/internal/nodestate"
	"muster/racks"
	"muster/services/health"
	sge "muster/sge-port"
)

// The states of a Status.
const (
	OnTrial   = "on trial"
	InForce   = "in force"
	WarnsOnly = "warns only"
)

// Failure is one node's.
type Failure struct {
	Node    string `json:"node"`
	Alarm   bool   `json:"alarm"`
	Message string `json:"message"`
}

// Status is what the nodes say of one version of a check.
type Status struct {
	Name     string    `json:"name"`
	Version  string    `json:"version"`
	State    string    `json:"state"`
	Outdated bool      `json:"outdated"` // the site no longer has this version
	Passing  int       `json:"passing"`
	Failures []Failure `json:"failures"`
}

func (s *Status) key() string { return s.Name + ":" + s.Version }

// Failing names the nodes that it fails on, and that are in alarm for it or are not.
func (s *Status) Failing(alarm bool) (nodes []string) {
	for _, failure := range s.Failures {
		if failure.Alarm == alarm {
			nodes = append(nodes, failure.Node)
		}
	}
	return nodes
}

// Read asks qmaster about each check that the site or a node has.
func Read(ctx context.Context, site *racks.Site) ([]*Status, error) {
	if !site.Services.Scheduler {
		return nil, errors.New("the site has no scheduler (services.scheduler), so no node runs checks")
	}
	own, _, err := site.ReadChecks()
	if err != nil {
		return nil, err
	}
	rulings, err := health.ReadRulings(site)
	if err != nil {
		return nil, err
	}
	reports, err := sge.CellOf(site).CheckReports(ctx)
	return tally(own, rulings, site.Nodes, reports), err
}

func tally(own racks.Checks, rulings health.Rulings, nodes []*racks.Node, reports map[string]sge.CheckReport) []*Status {
	byKey := map[string]*Status{}
	of := func(name, version string) *Status {
		fresh := &Status{Name: name, Version: version, Outdated: true, Failures: []Failure{}}
		if known := byKey[fresh.key()]; known != nil {
			return known
		}
		fresh.State = cmp.Or(map[string]string{health.Alarm: InForce, health.Warn: WarnsOnly}[rulings[fresh.key()]], OnTrial)
		byKey[fresh.key()] = fresh
		return fresh
	}
	for _, checks := range own {
		for _, check := range checks {
			of(check.Name, check.Version).Outdated = false
		}
	}
	for _, node := range nodes {
		report := reports[node.Name]
		results, _, _ := strings.Cut(report.Results, "[")
		for word := range strings.FieldsSeq(results) {
			parts := strings.Split(word, ":")
			if len(parts) != 3 {
				continue
			}
			if status := of(parts[0], parts[1]); parts[2] == health.Pass {
				status.Passing++
			} else {
				status.Failures = append(status.Failures, Failure{node.Name, parts[2] == health.Alarm, message(report, status.Name)})
			}
		}
	}
	list := slices.AppendSeq([]*Status{}, maps.Values(byKey))
	slices.SortFunc(list, func(a, b *Status) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Version, b.Version))
	})
	return list
}

// message is empty if the node had more to say than a load value holds.
func message(report sge.CheckReport, name string) string {
	for _, fault := range append(nodestate.Sensor{Faults: report.Results}.EachFault(), nodestate.Sensor{Faults: report.Faults}.EachFault()...) {
		if fault.Kind == racks.CheckKind(name) {
			return fault.Text
		}
	}
	return ""
}
