package boot

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	dhcptftp "muster/dhcp-tftp"
	"muster/internal/nodestate"
	"muster/racks"
	"muster/services/power"
)

const (
	pollTime     = 500 * time.Millisecond
	probesAtOnce = 256
)

// booting is a node that is being followed.
type booting struct {
	Result
	node         *racks.Node
	since        time.Time // when it reached its stage
	logged       Stage     // the furthest that dnsmasq has seen in this boot
	wasOn, ended bool
}

// follower watches a set of boots. Only send may be called from another goroutine.
type follower struct {
	Options
	nodes  []*booting
	byName map[string]*booting
	left   int
	log    *dnsmasqLog

	mutex    sync.Mutex
	switched map[string]power.Reading
}

func newFollower(nodes []*racks.Node, options Options) *follower {
	f := &follower{Options: options, byName: map[string]*booting{}, left: len(nodes), log: tail(dhcptftp.LogFile), switched: map[string]power.Reading{}}
	for _, node := range nodes {
		f.byName[node.Name] = &booting{Result: Result{Node: node.Name}, node: node}
		f.nodes = append(f.nodes, f.byName[node.Name])
	}
	return f
}

// send tells the follower that nodes have been switched on, or could not be.
func (f *follower) send(readings map[string]power.Reading) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	maps.Copy(f.switched, readings)
}

func (f *follower) goal(node *racks.Node) Stage {
	switch {
	case !f.Wait:
		return Powered
	case !nodestate.TakesJobs(f.Site, node):
		return SSH
	}
	return Execd
}

// look moves each node on, and gives those that are to be cycled.
func (f *follower) look(ctx context.Context) (again []*racks.Node) {
	f.mutex.Lock()
	switched := f.switched
	f.switched = map[string]power.Reading{}
	f.mutex.Unlock()

	scheduler := sync.OnceValues(func() (map[string]nodestate.Queue, error) { return nodestate.ReadQueues(ctx, f.Site) })
	seen, logged := f.probe(ctx, scheduler), f.log.newStages()
	reached, hung := map[Stage][]*racks.Node{}, map[Stage][]*racks.Node{}
	for i, n := range f.nodes {
		if n.ended || ctx.Err() != nil {
			continue
		}
		n.logged = max(n.logged, logged[n.node.IP.String()])
		if reading, isNew := switched[n.Node]; isNew && reading.Err != nil {
			f.end(n, reading.Err)
			continue
		} else if isNew {
			seen[i] = Powered
			n.Boots++
		} else if n.Stage != Unpowered {
			seen[i] = max(seen[i], n.logged)
		}
		if seen[i] > n.Stage {
			n.Stage, n.since, reached[seen[i]] = seen[i], time.Now(), append(reached[seen[i]], n.node)
		}
		switch {
		case n.Stage >= f.goal(n.node):
			f.end(n, nil)
		case n.Stage == Unpowered || time.Since(n.since) < f.Timeout:
		case n.wasOn && !n.node.RunsJobs():
			f.end(n, fmt.Errorf("reached %s; it was on already and may be in use, so it was not cycled", n.Stage))
		case n.wasOn && f.mayRunJobs(n, scheduler):
			f.end(n, fmt.Errorf("reached %s; it was on already and may be running jobs, so it was not cycled", n.Stage))
		case n.Boots > f.Retries:
			f.end(n, fmt.Errorf("reached %s in boot %d of %[2]d: %s", n.Stage, n.Boots, hints[n.Stage]))
		default:
			again, hung[n.Stage] = append(again, n.node), append(hung[n.Stage], n.node)
			n.Stage, n.logged, n.wasOn = Unpowered, Unpowered, false
		}
	}
	for _, stage := range racks.SortedKeys(reached) {
		f.say("%s: reached %s", racks.Fold(reached[stage]), stage)
	}
	for _, stage := range racks.SortedKeys(hung) {
		f.say("%s: hung for %s after %s; cycling again", racks.Fold(hung[stage]), f.Timeout, stage)
	}
	return again
}

func (f *follower) mayRunJobs(n *booting, scheduler func() (map[string]nodestate.Queue, error)) bool {
	if !f.Site.Services.Scheduler {
		return false
	}
	queues, err := scheduler()
	return err != nil || queues[n.Node].Jobs > 0
}

func (f *follower) end(n *booting, err error) {
	n.ended, n.Err = true, err
	f.left--
	if f.Done != nil {
		f.Done(n.Result)
	}
}

// probe gives the stage that each powered node's ports show.
func (f *follower) probe(ctx context.Context, scheduler func() (map[string]nodestate.Queue, error)) []Stage {
	seen := make([]Stage, len(f.nodes))
	var probes errgroup.Group
	probes.SetLimit(probesAtOnce)
	for i, n := range f.nodes {
		if n.ended || n.Stage == Unpowered {
			continue
		}
		probes.Go(func() error {
			// sshd complains on the console of each probe, so it is not probed again once it has answered.
			if n.Stage < SSH && !nodestate.SSHAnswers(ctx, n.node) {
				return nil
			}
			seen[i] = SSH
			if f.goal(n.node) == Execd && nodestate.ExecdAnswers(ctx, n.node) {
				// A dead qmaster is no reason to cycle a node.
				if queues, err := scheduler(); err != nil || !queues[n.Node].Lost {
					seen[i] = Execd
				}
			}
			return nil
		})
	}
	_ = probes.Wait()
	return seen
}
