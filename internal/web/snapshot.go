// Package web serves a read-only view of the cluster as pages, JSON and Prometheus metrics.
//
// A Watcher asks the sources in the background and joins their answers into a
// Snapshot. Requests are served from the latest one, and never reach a node.
// What is too large for a snapshot, such as a job's story, is read on request through a cache.
package web

import (
	"net/netip"
	"sync"
	"time"

	"muster/internal/state/poweroff"
	"muster/internal/state/windows"
	"muster/racks"
	"muster/racks/elevation"
	"muster/services/nagios"
	sge "muster/sge-port"
	"muster/sge-port/story"
)

// The sources of a snapshot.
const (
	siteSource      = "site"
	schedulerSource = "scheduler"
	gangliaSource   = "ganglia"
	historySource   = "history"
	nagiosSource    = "nagios"
	imagesSource    = "images"
	upgradeSource   = "upgrade"
)

// Snapshot is the cluster at one moment, and never changes. Its exported fields are all
// that is published: each is copied in by name, so that a new setting or column cannot leak.
type Snapshot struct {
	Cluster   string    `json:"cluster"`
	Taken     time.Time `json:"taken"`
	Probed    bool      `json:"probed"`
	NotProbed string    `json:"not_probed,omitempty"` // why the cluster was not asked
	Sources   []Source  `json:"sources"`
	Totals    Totals    `json:"totals"`
	Nodes     []*Node   `json:"nodes"`
	Jobs      []*Job    `json:"jobs"` // the running ones, then the waiting in the scheduler's order
	Problems  []Problem `json:"problems"`
	Images    []*Image  `json:"images"`
	Upgrade   *Upgrade  `json:"upgrade"`
	// Maintenance has the windows that have not ended, the earliest first.
	Maintenance []windows.Notice `json:"maintenance"`
	// ReasonsError is why the waiting jobs have no Reason.
	ReasonsError string `json:"reasons_error,omitempty"`

	site       *racks.Site
	records    story.Reader
	caches     *caches
	elevations []elevation.Rack
	byName     map[string]*Node
	looseNames func() map[string][]*Node // by loosely; made for the first search
	due        time.Time                 // when a later snapshot should have replaced it
	rendered   sync.Map                  // see cached
}

// Source is something that a snapshot is read from.
type Source struct {
	Name  string `json:"name"`
	State string `json:"state"` // up, down, or off if the site does not run it
	Error string `json:"error,omitempty"`
}

// Totals sums the cluster up.
type Totals struct {
	States    map[string]int `json:"states"` // how many nodes are in each
	Reachable int            `json:"reachable"`
	Off       int            `json:"off"` // of the unreachable
	Slots     int            `json:"slots"`
	Used      int            `json:"slots_used"`
	Running   int            `json:"jobs_running"`
	Waiting   int            `json:"jobs_waiting"`
}

// Node is one node.
type Node struct {
	Name         string         `json:"name"`
	IP           netip.Addr     `json:"ip"`
	Rack         int            `json:"rack,omitempty"`
	Unit         int            `json:"unit,omitempty"`
	Groups       []string       `json:"groups,omitempty"`
	State        string         `json:"state"`   // Summary, but a node that is off is unreachable
	Summary      string         `json:"summary"` // a word of nodestate.Summaries
	Off          *poweroff.Mark `json:"off,omitempty"`
	Reason       string         `json:"reason,omitempty"`
	Maintenance  int            `json:"maintenance,omitempty"` // the ID of the window that it is in
	Cores        int            `json:"cores"`
	Slots        int            `json:"slots"`
	Used         int            `json:"slots_used"`
	Load         *float64       `json:"load"` // over a minute; nil if Ganglia does not hear the node
	MemoryBytes  int64          `json:"memory_bytes,omitempty"`
	Booted       time.Time      `json:"booted,omitzero"`
	Image        string         `json:"image,omitempty"` // what it is set to boot
	RunningImage string         `json:"running_image,omitempty"`
	Explanation  string         `json:"-"` // Reason, and who switched it off

	described *racks.Node
	jobs      []*Job
}

// Job is a job, or one task of an array, with the slots that it has on all its nodes.
type Job struct {
	sge.Job
	Waiting bool     `json:"waiting"`
	Nodes   []string `json:"nodes,omitempty"`
	// For a job that waits, Cause is that of `muster why`, and Reason its first sentence.
	Cause          string    `json:"cause,omitempty"`
	Reason         string    `json:"reason,omitempty"`
	EstimatedStart time.Time `json:"estimated_start,omitzero"`
}

// Problem is one of Nagios's, with what it means. A check that is not muster's has no explanation.
type Problem struct {
	nagios.Problem
	Explanations []nagios.Explanation `json:"explanations,omitempty"`
}

// Image is an image that is in the store, or that a node is set to boot or runs.
type Image struct {
	Name     string    `json:"name"`
	Version  string    `json:"version,omitempty"`
	Built    time.Time `json:"built,omitzero"`
	Stored   bool      `json:"stored"`
	Assigned int       `json:"nodes_assigned"`
	Running  int       `json:"nodes_running"`
}

// Up says whether the source answered.
func (s *Snapshot) Up(name string) bool { return s.source(name).State == "up" }

func (s *Snapshot) source(name string) Source {
	for _, source := range s.Sources {
		if source.Name == name {
			return source
		}
	}
	return Source{}
}

// cached renders something once for each snapshot. The key must not come from the request's text.
func (s *Snapshot) cached(key string, render func() ([]byte, error)) ([]byte, error) {
	once, _ := s.rendered.LoadOrStore(key, sync.OnceValues(render))
	return once.(func() ([]byte, error))()
}
