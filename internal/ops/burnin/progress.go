// Package burnin tests nodes' memory, disk, processors and network through the scheduler, and names those that fail or are slow.
//
// All of a burn-in is in one file, and Advance takes it a step further without waiting for any node. The command and
// `muster auto` both call that, so a burn-in outlives its command, and a kill at any point loses nothing.
package burnin

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"muster/internal/state/machines"
	"muster/racks"
)

// The tests, as racks.BurnInTests names them.
const (
	memory  = "memory"
	disk    = "disk"
	hpl     = "hpl"
	network = "network"
)

// The verdicts on a test, and but for Skipped on a node.
const (
	Passed   = "passed"
	Skipped  = "skipped"  // the node has no disk, or no partner
	Untested = "untested" // the test could not run, which says nothing of the hardware
	Slow     = "slow"
	Failed   = "failed"
)

// Outcome is what one test found on one node.
type Outcome struct {
	Test    string  `json:"test"`
	Verdict string  `json:"verdict"`
	Detail  string  `json:"detail,omitempty"`
	Figure  float64 `json:"figure,omitempty"`
	Unit    string  `json:"unit,omitempty"`
	Median  float64 `json:"median,omitempty"` // of the node and its peers
	Peers   int     `json:"peers"`
	// Class describes the hardware and the test's size. Only figures of one class are compared.
	Class string `json:"class,omitempty"`
}

// Result is a node's last burn-in.
type Result struct {
	Node     string    `json:"node"`
	Ended    time.Time `json:"ended,omitzero"`
	Verdict  string    `json:"verdict"`
	Cause    string    `json:"cause,omitempty"`
	Held     bool      `json:"held"` // the burn-in left it drained
	Outcomes []Outcome `json:"tests"`
}

// progress is the file.
type progress struct {
	Runs    []*run            `json:"runs,omitempty"`
	Results map[string]Result `json:"results"`         // by MAC, so a new board has none
	Queue   string            `json:"queue,omitempty"` // the nodes of sge.BurnInQueue, or unsure
	Jobs    int               `json:"jobs"`            // how many there have been, which makes their names differ
}

// run is nodes that were started together. They are judged together.
type run struct {
	racks.BurnInOptions
	Seconds   int       `json:"seconds"`  // BurnInOptions.Duration
	Deadline  time.Time `json:"deadline"` // for a node to be up and free of users' jobs
	Automatic bool      `json:"automatic,omitempty"`
	Members   []*member `json:"members"`
	Borrowed  bool      `json:"borrowed,omitempty"` // it has looked for partners
	Rounds    int       `json:"rounds,omitempty"`   // of the network test
	Judged    bool      `json:"judged,omitempty"`   // only the holds and the history are left to do
}

// member is a node in a run.
type member struct {
	machines.Machine
	Partner bool   `json:"partner,omitempty"` // it is only the other end of network tests
	Before  string `json:"before,omitempty"`  // the reason of the burn-in hold that it had already
	Drained bool   `json:"drained,omitempty"`
	Facts   *facts `json:"facts,omitempty"` // nil until it is free
	Job     *job   `json:"job,omitempty"`

	Outcomes map[string]Outcome `json:"outcomes"`
	Links    []link             `json:"links,omitempty"`
	Waits    string             `json:"waits,omitempty"`   // why it has not begun
	Stopped  string             `json:"stopped,omitempty"` // why it runs no more tests
	After    string             `json:"after,omitempty"`   // once judged, the reason of the hold that it keeps
}

// job is one test on one node.
type job struct {
	Name  string        `json:"name"`
	Test  string        `json:"test"`
	Limit time.Duration `json:"limit"`
	With  string        `json:"with,omitempty"` // the other end of a network test
	Sends bool          `json:"sends,omitempty"`

	Planned   time.Time `json:"planned"`
	Submitted bool      `json:"submitted,omitempty"`
	Started   time.Time `json:"started,omitzero"`
	LookedAt  time.Time `json:"looked_at"`
	LostSince time.Time `json:"lost_since,omitzero"`
	Unread    time.Time `json:"unread,omitzero"` // since when it has ended
}

// Check finds a part that is missing.
func (p *progress) Check() error {
	if p.Results == nil {
		return errors.New("results is missing")
	}
	for mac, result := range p.Results {
		if result.Verdict == "" {
			return fmt.Errorf("the result of %s has no verdict", mac)
		}
	}
	for _, r := range p.Runs {
		if r == nil || len(r.Members) == 0 || slices.ContainsFunc(r.Members, func(m *member) bool {
			return m == nil || m.Name == "" || m.MAC == "" || m.Outcomes == nil || (m.Job != nil && m.Facts == nil)
		}) {
			return errors.New("a run has lost a node, or a part of one")
		}
	}
	return nil
}

func readProgress(site *racks.Site) (*progress, error) {
	p := &progress{}
	found, err := site.State.BurnIn().Read(p)
	if !found {
		p.Results = map[string]Result{}
	}
	return p, err
}

// byMAC gives the members of every run.
func (p *progress) byMAC() map[string]*member {
	members := map[string]*member{}
	for _, r := range p.Runs {
		for _, m := range r.Members {
			members[m.MAC] = m
		}
	}
	return members
}

func newMember(node *racks.Node) *member {
	return &member{Machine: machines.Of(node), Outcomes: map[string]Outcome{}}
}

// stop ends the node's tests. Advance then deletes its job.
func (m *member) stop(why string) {
	if m.Stopped == "" {
		m.Stopped, m.Job = why, nil
	}
}

// nextTest is the first that the node has yet to run on its own, or "".
func (r *run) nextTest(m *member) string {
	for _, test := range r.Tests {
		if _, done := m.Outcomes[test]; !done && test != network && !m.Partner {
			return test
		}
	}
	return ""
}

// Results gives the nodes' last results. Any user may call it.
func Results(site *racks.Site, nodes []*racks.Node) ([]Result, error) {
	p, err := readProgress(site)
	if err != nil {
		return nil, err
	}
	results, testing := make([]Result, len(nodes)), p.byMAC()
	for i, node := range nodes {
		result, has := p.Results[node.MAC.String()]
		if m := testing[node.MAC.String()]; m != nil && !m.Partner {
			result = Result{Verdict: Untested, Cause: "its burn-in is still running", Held: true, Outcomes: []Outcome{}}
		} else if !has {
			result = Result{Verdict: Untested, Cause: "it has had no burn-in", Outcomes: []Outcome{}}
		}
		result.Node = node.Name
		results[i] = result
	}
	return results, nil
}
