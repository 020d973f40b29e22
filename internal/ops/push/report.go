package push

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"muster/internal/fanout"
	"muster/internal/nodestate"
	"muster/netboot-image/nodeconf"
	"muster/racks"
	"muster/racks/nodeset"
)

// The values of Node.Result, beside those of fanout.Status for a node that did not get to the end.
const (
	Changed    = "changed"
	Unchanged  = "unchanged"
	Incomplete = "incomplete" // something is busy or failed, and the next push tries it again
	Off        = "off"        // on purpose
)

// Step is one thing that a node did, or could not do.
type Step struct {
	// Action is updated, removed, mounted, unmounted, started, stopped, restarted, reloaded or ran; or busy, failed, skipped or boot.
	Action  string `json:"action"`
	Subject string `json:"subject"`
	Reason  string `json:"reason,omitempty"`
}

// Node is what a push did on one node.
type Node struct {
	Name   string `json:"name"`
	Result string `json:"result"`
	Error  string `json:"error,omitempty"`
	Steps  []Step `json:"steps"`
	nodestate.Settings
}

// Report has each node of a push, in order.
type Report []Node

// Changes pushes to the nodes, unmounts what they no longer have, and says what each did. A node that has all it should is left alone.
func Changes(ctx context.Context, site *racks.Site, nodes []*racks.Node, atOnce int) (Report, error) {
	outputs, err := fetch(ctx, site, nodes, "changes", atOnce)
	report := make(Report, len(outputs))
	var missed []*racks.Node
	var places []int
	for i, output := range outputs {
		if report[i] = readOutput(output); output.Status == fanout.Unreachable {
			missed, places = append(missed, nodes[i]), append(places, i)
		}
	}
	if missed == nil {
		return report, err
	}
	// It may be off on purpose, or still have its former name or address.
	for i, state := range nodestate.Collect(ctx, site, missed, nodestate.AskOff|nodestate.AskPorts|nodestate.AskSettings).Nodes {
		node := &report[places[i]]
		if node.Settings = state.Settings; state.Off != nil {
			node.Result, node.Error = Off, ""
		}
	}
	return report, err
}

// readOutput reads the lines that configure.sh prints for the head. Hooks may print others.
func readOutput(output fanout.Output) Node {
	node := Node{Name: output.Node, Result: Unchanged, Steps: []Step{}}
	var has, wanted string
	for line := range strings.Lines(output.Stdout) {
		_, told, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "muster-push\t")
		fields := strings.SplitN(told, "\t", 3)
		if len(fields) < 3 {
			continue
		}
		switch step := (Step{fields[0], fields[1], strings.TrimSpace(fields[2])}); step.Action {
		case "stamp":
			has = step.Subject
		case "wanted":
			wanted = step.Subject
		default:
			node.Steps = append(node.Steps, step)
		}
	}
	// The files come last, so that a long list of them cuts off nothing else, but were changed first.
	slices.SortStableFunc(node.Steps, func(a, b Step) int { return cmp.Compare(rank(a), rank(b)) })
	node.Settings = nodestate.SettingsOf(nodeconf.Stamp{Text: wanted}.Compare(has))
	switch {
	case output.Status != fanout.OK:
		node.Result, node.Error = string(output.Status), cmp.Or(lastLine(output.Stderr), errorText(output.Err))
	case node.NeedsPush:
		node.Result = Incomplete
	case slices.ContainsFunc(node.Steps, func(step Step) bool { return step.Reason == "" }):
		node.Result = Changed
	}
	return node
}

func rank(step Step) int {
	return 2 - slices.Index([]string{"removed", "updated"}, step.Action)
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// Done says whether every node has all that a push can give. One that is off gets it when it boots.
func (r Report) Done() bool {
	return !slices.ContainsFunc(r, func(node Node) bool { return !slices.Contains([]string{Changed, Unchanged, Off}, node.Result) })
}

// Lines has each thing that happened once, behind the nodes that it happened on.
func (r Report) Lines() []string {
	var texts []string
	nodes := map[string][]string{}
	for _, node := range r {
		for _, text := range node.describe() {
			if nodes[text] == nil {
				texts = append(texts, text)
			}
			nodes[text] = append(nodes[text], node.Name)
		}
	}
	lines := make([]string, len(texts))
	for i, text := range texts {
		lines[i] = nodeset.Fold(nodes[text]) + ": " + text
	}
	return lines
}

func (n Node) describe() (texts []string) {
	for _, step := range n.Steps {
		text := step.Action + " " + step.Subject
		if step.Action == "boot" {
			text = "needs a boot for " + step.Subject
		}
		if step.Reason != "" {
			text += ": " + step.Reason
		}
		texts = append(texts, text)
	}
	switch {
	case n.Error != "":
		texts = append(texts, n.Result+": "+n.Error)
	case n.Result == Off:
		texts = append(texts, "off; it takes its settings when it boots")
	case n.Result == Unchanged && texts == nil && len(n.BootReasons) == 0:
		texts = append(texts, "nothing to change")
	case !slices.Contains([]string{Changed, Unchanged, Incomplete}, n.Result):
		texts = append(texts, n.Result)
	}
	if len(n.BootReasons) > 0 {
		texts = append(texts, fmt.Sprintf("needs a boot (%s)", strings.Join(n.BootReasons, ", ")))
	}
	return texts
}
