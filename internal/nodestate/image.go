package nodestate

import (
	"cmp"
	"context"
	"strings"
	"time"

	"muster/internal/fanout"
	"muster/racks"
)

// PrintImage is the command with which a node says which image it runs, if any.
const PrintImage = "[ ! -e /etc/muster-image ] || cat /etc/muster-image"

// reportedImage is the running image as Ganglia or the sensor last heard it, which may be a minute old.
func (n Node) reportedImage() string {
	if image := n.Ganglia.Metrics["muster_image"]; image != "" || n.Sensor == nil {
		return image
	}
	return n.Sensor.Image
}

// RunningImages asks the nodes themselves, for a caller that has just rebooted them. It has an entry for each that root can log in to.
func RunningImages(ctx context.Context, site *racks.Site, nodes []*racks.Node) (map[string]string, error) {
	options := fanout.AsRoot(site)
	options.ConnectTimeout, options.CommandTimeout = 30*time.Second, time.Minute
	answers, err := fanout.Gather(ctx, fanout.Targets(nodes), PrintImage, options)
	running := map[string]string{}
	for _, answer := range answers {
		if answer.Status == fanout.OK {
			running[answer.Node] = strings.TrimSpace(answer.Stdout)
		}
	}
	return running, cmp.Or(err, ctx.Err())
}
