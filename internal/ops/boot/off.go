package boot

import (
	"context"
	"fmt"
	"maps"

	"muster/internal/state/poweroff"
	"muster/racks"
)

// Off cuts the nodes' power, whatever they run, and records that they are off on purpose.
func Off(ctx context.Context, nodes []*racks.Node, options Options) []Result {
	return RecordOff(options.Site, nodes, options.Reason, func() []Result {
		readings := options.Off(ctx, nodes)
		results := make([]Result, len(nodes))
		for i, node := range nodes {
			results[i] = Result{Node: node.Name, Err: readings[node.Name].Err}
		}
		return results
	})
}

// RecordOff runs switchOff, and marks those of nodes for which it succeeds as off on purpose.
// A record that cannot be written stops no power cut, and is named in the results.
func RecordOff(site *racks.Site, nodes []*racks.Node, reason string, switchOff func() []Result) []Result {
	// They are marked beforehand too, since Nagios would miss the first nodes before the last is off.
	var before poweroff.Marks
	mark := poweroff.NewMark(reason)
	_ = poweroff.Edit(site, func(marks poweroff.Marks) { // the second edit meets the same fault
		before = maps.Clone(marks)
		for _, node := range nodes {
			marks[node.Name] = mark
		}
	})
	results := switchOff()
	failed := map[string]bool{}
	for _, result := range results {
		failed[result.Node] = result.Err != nil
	}
	mark = poweroff.NewMark(reason)
	err := poweroff.Edit(site, func(marks poweroff.Marks) {
		for _, node := range nodes {
			if old, wasOff := before[node.Name]; wasOff && (failed[node.Name] || reason == "" && old.Saving == "") {
				old.Since = mark.Since
				marks[node.Name] = old
			} else if failed[node.Name] {
				delete(marks, node.Name)
			} else {
				marks[node.Name] = mark
			}
		}
	})
	return withFault(results, "it is off, but will be taken for dead", err)
}

// withFault gives err, if there is one, to the nodes that have no other.
func withFault(results []Result, consequence string, err error) []Result {
	for i := range results {
		if err != nil && results[i].Err == nil {
			results[i].Err = fmt.Errorf("%s: %w", consequence, err)
		}
	}
	return results
}
