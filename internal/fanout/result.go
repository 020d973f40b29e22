package fanout

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"muster/racks/nodeset"
)

// Status is how a node's command ended.
type Status string

// The values of Status.
const (
	OK          Status = "ok"
	Failed      Status = "failed"      // a non-zero exit, a signal, or a connection lost while it ran
	TimedOut    Status = "timed out"   // still running at Options.CommandTimeout
	Unreachable Status = "unreachable" // no login: no answer, a wrong host key, or our key refused
	Interrupted Status = "interrupted" // still running when the run was cancelled
	NotStarted  Status = "not started" // the run was cancelled before its turn
)

// A Result is what became of one node.
type Result struct {
	Node     string
	Status   Status
	ExitCode int // -1 if the command did not exit
	// Err is nil for OK, NotStarted, and Interrupted if the command was stopped. Its text
	// leaves out the node's name and address, so that nodes with one fault fold together.
	Err     error
	Elapsed time.Duration
}

// Summary describes the nodes that did not succeed, a line for each cause,
// such as "n[1-3] (3): failed: exit status 2".
func Summary(results []Result) []string {
	nodesOf := map[string][]string{}
	for _, result := range results {
		if result.Status == OK {
			continue
		}
		cause := string(result.Status)
		if result.Err != nil {
			cause += ": " + result.Err.Error()
		}
		nodesOf[cause] = append(nodesOf[cause], result.Node)
	}
	var lines []string
	for _, cause := range slices.Sorted(maps.Keys(nodesOf)) {
		lines = append(lines, label(nodesOf[cause])+": "+cause)
	}
	return lines
}

// label folds nodes, with their count if there are several.
func label(nodes []string) string {
	if len(nodes) == 1 {
		return nodes[0]
	}
	return fmt.Sprintf("%s (%d)", nodeset.Fold(nodes), len(nodes))
}
