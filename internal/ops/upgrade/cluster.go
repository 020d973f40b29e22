package upgrade

import "context"

// host is a node as the scheduler sees it.
type host struct {
	jobs    int
	serving bool // it takes new jobs
	drained bool
}

func countServing(hosts map[string]host) (count int) {
	for _, host := range hosts {
		if host.serving {
			count++
		}
	}
	return count
}

// outcome is the end of one node's reboot.
type outcome struct {
	name string
	err  error
}

// cluster is all that an upgrade does to the world. Every call but reboot can be repeated freely.
type cluster interface {
	save(*Progress) error
	look(context.Context) (map[string]host, error)
	drain(ctx context.Context, nodes []*Node, reason string) error
	resume(context.Context, []*Node) error
	// assign sets nodes to boot the new image, or else what they had.
	assign(ctx context.Context, nodes []*Node, forward bool) error
	// reboot returns at once, and sends an outcome for each node. A canary must also run a job.
	reboot(ctx context.Context, nodes []*Node, forward, canary bool, outcomes chan<- outcome)
	// adopt makes the new image the set's own.
	adopt(context.Context) error
}
