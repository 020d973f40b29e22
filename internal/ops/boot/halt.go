package boot

import (
	"context"
	"errors"
	"sync"
	"time"

	"muster/internal/fanout"
	"muster/internal/nodestate"
	"muster/internal/service"
	"muster/racks"
	"muster/services/power"
)

// HaltLimit is past the 90 s that FreeBSD gives rc.shutdown.
const HaltLimit = 2 * time.Minute

// Halt has the nodes shut down, so that their disks are clean, and waits until they
// have or HaltLimit has passed. It names those that did not take the order.
func Halt(ctx context.Context, switcher power.Switch, nodes []*racks.Node) (unresponsive []*racks.Node) {
	halting, unresponsive := OrderHalt(ctx, switcher, nodes)
	_ = service.Await(ctx, HaltLimit, func(ctx context.Context) error {
		halting = nodestate.StillUp(ctx, switcher, halting)
		if len(halting) > 0 {
			return errors.New("still up")
		}
		return nil
	})
	return append(unresponsive, halting...)
}

// OrderHalt tells the nodes to shut down, and does not wait until they have.
func OrderHalt(ctx context.Context, switcher power.Switch, nodes []*racks.Node) (halting, unresponsive []*racks.Node) {
	var mutex sync.Mutex
	var orders sync.WaitGroup
	groups := map[string][]*racks.Node{}
	for _, node := range nodes {
		// A machine that turned itself off may stay off when its outlet comes back.
		order := "shutdown -p now"
		if switcher.Reaches(node) && !switcher.UsesBMC(node) {
			order = "shutdown -h now"
		}
		groups[order] = append(groups[order], node)
	}
	for order, group := range groups {
		orders.Go(func() {
			options := fanout.AsRoot(switcher.Site)
			options.CommandTimeout = 30 * time.Second
			outputs, err := fanout.Gather(ctx, fanout.Targets(group), order, options)
			mutex.Lock()
			defer mutex.Unlock()
			for i, node := range group {
				if err == nil && (outputs[i].Status == fanout.OK || errors.Is(outputs[i].Err, fanout.ErrConnectionLost)) {
					halting = append(halting, node)
				} else {
					unresponsive = append(unresponsive, node)
				}
			}
		})
	}
	orders.Wait()
	return halting, unresponsive
}
