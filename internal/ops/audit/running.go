package audit

import (
	"context"
	"maps"
	"os"
	"slices"

	"muster/internal/nodestate"
	"muster/racks"
)

// AskRunning gives the image that each node runs, "" for one that runs none, and no entry for one that was not heard.
// The sensors and Ganglia need no privilege; root also asks the nodes, whose answer is never a minute old.
func AskRunning(ctx context.Context, site *racks.Site) (map[string]string, error) {
	sources := nodestate.AskSensors | nodestate.AskGanglia
	if key, err := os.Open(site.State.AdminKey()); err == nil {
		_ = key.Close()
		sources |= nodestate.AskPorts
	}
	running := map[string]string{}
	var reachable []*racks.Node
	for i, node := range nodestate.Collect(ctx, site, site.Nodes, sources).Nodes {
		if node.RunningImage != "" && node.RunningImage != "none" { // Ganglia's word for a missing value
			running[node.Name] = node.RunningImage
		}
		if node.Reachable {
			reachable = append(reachable, site.Nodes[i])
		}
	}
	if len(reachable) == 0 {
		return running, nil
	}
	answers, err := nodestate.RunningImages(ctx, site, reachable)
	maps.Copy(running, answers)
	return running, err
}

func nodesWhere(site *racks.Site, wanted func(*racks.Node) bool) string {
	return racks.Fold(slices.DeleteFunc(slices.Clone(site.Nodes), func(node *racks.Node) bool { return !wanted(node) }))
}
