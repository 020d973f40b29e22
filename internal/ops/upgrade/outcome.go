package upgrade

import (
	"context"
	"fmt"
	"slices"

	"muster/racks/nodeset"
)

// collect records the reboots that have ended, and puts their nodes back in service.
func (r *roller) collect(ctx context.Context) error {
	if len(r.outcomes) == 0 || ctx.Err() != nil { // a boot that was cut short has not failed
		return ctx.Err()
	}
	var freed []*Node
	for ended := len(r.outcomes); ended > 0; ended-- {
		result := <-r.outcomes
		if ctx.Err() != nil {
			return ctx.Err()
		}
		node := r.Nodes[slices.IndexFunc(r.Nodes, func(node *Node) bool { return node.Name == result.name })]
		r.recordOutcome(node, result.err)
		if node.State == Upgraded || node.State == Restored {
			freed = append(freed, node)
		}
	}
	freed = append(freed, r.recall()...)
	if err := r.save(r.Progress); err != nil {
		return err
	}
	return r.resume(ctx, freed)
}

func (r *roller) recordOutcome(node *Node, err error) {
	switch wentForward := node.onNewImage; {
	case !wentForward && err == nil:
		node.State = Restored
	case !wentForward:
		node.State = Lost
		r.say("%s does not come back on its old image either: %v", node.Name, err)
	case err != nil:
		node.State, node.Failure = Draining, err.Error()
		r.say("%s failed: %v", node.Name, err)
		if failed := len(r.Failed()); r.Phase == Canary {
			r.Phase, r.Reason = RollingBack, fmt.Sprintf("the canary %s failed: %v", node.Name, err)
		} else if r.Phase == Rolling && failed > r.MaxFailures {
			r.Phase, r.Reason = RollingBack, fmt.Sprintf("%d failed, more than the %d allowed: %s", failed, r.MaxFailures, nodeset.Fold(Names(r.Failed())))
		}
	case r.Phase == RollingBack:
		node.State = Draining
	default:
		node.State, r.Phase = Upgraded, Rolling
	}
}
