// Package upgrade moves running nodes to another image without ending a job.
package upgrade

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"muster/internal/state"
	"muster/internal/state/machines"
	"muster/racks"
)

// Phase is how far an upgrade has come.
type Phase string

// The values of Phase. The last two are ends.
const (
	Canary      Phase = "canary"
	Rolling     Phase = "rolling"
	RollingBack Phase = "rolling back"
	Done        Phase = "done"
	RolledBack  Phase = "rolled back"
)

// State is where one node stands.
type State string

// The values of State.
const (
	Waiting   State = "waiting"
	Draining  State = "draining"
	Rebooting State = "rebooting"
	Upgraded  State = "upgraded"
	Restored  State = "restored" // it runs its earlier image again
	Lost      State = "lost"     // it boots neither image, and stays drained
	Skipped   State = "skipped"  // it was down, and takes the image when it next boots
)

// States lists the values of State in the order in which they are shown.
var States = []State{Upgraded, Rebooting, Draining, Waiting, Skipped, Restored, Lost}

// Node is one node's part in an upgrade.
type Node struct {
	Name    string `json:"name"`
	State   State  `json:"state"`
	From    string `json:"from"`              // the image that it ran before
	Failure string `json:"failure,omitempty"` // what went wrong with the new image
	Touched bool   `json:"touched"`           // it may have booted the new image

	// Its cells in nodes.csv before the upgrade.
	ImageCell    string `json:"image_cell,omitempty"`
	PreviousCell string `json:"previous_cell,omitempty"`
	// SetTo is the image that the site had for it then.
	SetTo *string `json:"set_to,omitempty"`

	machine    machines.Machine
	onNewImage bool // of the reboot in progress
}

// Progress is an upgrade's whole state. It is saved before each step that it announces.
type Progress struct {
	Image       string    `json:"image"`
	Set         string    `json:"set"`
	Phase       Phase     `json:"phase"`
	Reason      string    `json:"reason,omitempty"` // for rolling back
	Keep        int       `json:"keep"`             // nodes of the cluster that stay in service
	MaxFailures int       `json:"max_failures"`
	Canary      string    `json:"canary"`
	Started     time.Time `json:"started"`
	Updated     time.Time `json:"updated"`
	Nodes       []*Node   `json:"nodes"`
	Running     bool      `json:"running"`            // a muster is working on it now
	Adopting    bool      `json:"adopting,omitempty"` // the whole set may have been given the image
}

// stored is the file's form.
type stored struct {
	*Progress
	Machines machines.Table `json:"machines,omitempty"`
}

// Check finds the missing parts.
func (s stored) Check() error { return errors.Join(s.Progress.Check(), s.Machines.Check()) }

// follow gives the nodes their machines' present names. One that has left the site keeps its name, unless another has taken it.
func (s stored) follow(site *racks.Site) error {
	tracker, err := machines.Read(site)
	if err != nil {
		return err
	}
	canary, listed := "", map[string]bool{}
	s.Nodes = s.where(func(node *Node) bool {
		wasCanary := node.Name == s.Canary
		node.machine = tracker.Now(s.Machines.Of(node.Name))
		if node.machine.Name == "" && tracker.Named(node.Name) != nil || listed[node.machine.Name] {
			return false
		}
		node.Name = cmp.Or(node.machine.Name, node.Name)
		if wasCanary {
			canary = node.Name
		}
		listed[node.Name] = true
		return true
	})
	s.Canary = canary
	return nil
}

// Read gives the present or last upgrade, or nil if there has been none. It holds no secret, and any user may call it.
func Read(site *racks.Site) (*Progress, error) {
	progress := &Progress{}
	file := &stored{Progress: progress}
	found, err := site.State.UpgradeProgress().Read(file)
	if !found || err != nil {
		return nil, err
	}
	if err := file.follow(site); err != nil {
		return nil, err
	}
	locked, err := state.IfUnlocked(site.State.Upgrade(), func() error { return nil })
	progress.Running = locked && !progress.Ended()
	return progress, err
}

// Check finds the parts without which an upgrade cannot be taken up.
func (p *Progress) Check() error {
	if p.Image == "" || p.Nodes == nil || !slices.Contains([]Phase{Canary, Rolling, RollingBack, Done, RolledBack}, p.Phase) {
		return errors.New("the image, the phase or the list of nodes is missing")
	}
	for i, node := range p.Nodes {
		if node.Name == "" || !slices.Contains(States, node.State) {
			return fmt.Errorf("node %d of its list has no name or no known state", i+1)
		}
	}
	return nil
}

func (p *Progress) write(site *racks.Site) error {
	p.Updated = time.Now().Truncate(time.Second)
	file := stored{p, machines.Table{}}
	for _, node := range p.Nodes {
		if node.machine.MAC != "" {
			file.Machines[node.Name] = node.machine
		}
	}
	return site.State.UpgradeProgress().Write(file)
}

// Ended says whether nothing is left to do.
func (p *Progress) Ended() bool { return p.Phase == Done || p.Phase == RolledBack }

// In gives the nodes that are in any of the states.
func (p *Progress) In(states ...State) []*Node {
	return p.where(func(node *Node) bool { return slices.Contains(states, node.State) })
}

// Failed gives the nodes on which the new image failed.
func (p *Progress) Failed() []*Node {
	return p.where(func(node *Node) bool { return node.Failure != "" })
}

func (p *Progress) where(wanted func(*Node) bool) []*Node {
	return slices.DeleteFunc(slices.Clone(p.Nodes), func(node *Node) bool { return !wanted(node) })
}

// Word names a state for people: once an upgrade has turned back, no node is waiting for it.
func (p *Progress) Word(state State) string {
	if state == Waiting && (p.Phase == RollingBack || p.Phase == RolledBack) {
		return "untouched"
	}
	return string(state)
}

// Summary is one line, such as "15.1-b: rolling: 12 upgraded, 4 draining, 16 waiting".
func (p *Progress) Summary() string {
	var counts []string
	for _, state := range States {
		if count := len(p.In(state)); count > 0 {
			counts = append(counts, fmt.Sprint(count, " ", p.Word(state)))
		}
	}
	return fmt.Sprintf("%s: %s: %s", p.Image, p.Phase, strings.Join(counts, ", "))
}

// Names lists the nodes' names.
func Names(nodes []*Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return names
}

// Succeeded says whether a run did all that was asked: to upgrade every node, or else to roll back and lose none.
func (p *Progress) Succeeded(askedToRollBack bool) bool {
	return len(p.In(Lost)) == 0 && (askedToRollBack || p.Phase == Done && len(p.Failed()) == 0)
}
