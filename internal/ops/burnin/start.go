package burnin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"muster/internal/nodestate"
	"muster/racks"
	sge "muster/sge-port"
)

// DefaultWait is how long a node has to come up and to finish its users' jobs.
const DefaultWait = time.Hour

// change runs edit under the file's lock, and saves what it leaves.
func change(site *racks.Site, edit func(*progress) error) error {
	file := site.State.BurnIn()
	unlock, err := file.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	p, err := readProgress(site)
	if err != nil {
		return err
	}
	return errors.Join(edit(p), file.Write(p))
}

// Start records a burn-in of the nodes that are not in one already, and gives those. Advance does the rest.
func Start(ctx context.Context, site *racks.Site, nodes []*racks.Node, options racks.BurnInOptions, wait time.Duration) (started []*racks.Node, err error) {
	if !site.Services.Scheduler {
		return nil, errors.New("the site has no scheduler (services.scheduler), which a burn-in needs")
	}
	queues, err := nodestate.ReadQueues(ctx, site)
	if err != nil {
		return nil, err
	}
	unsettled, err := sge.Unsettled(site, nodes)
	if err != nil {
		return nil, err
	}
	if absent := slices.DeleteFunc(slices.Clone(nodes), func(node *racks.Node) bool {
		return queues[node.Name].Listed && !slices.Contains(unsettled, node.Name)
	}); len(absent) > 0 {
		return nil, fmt.Errorf("the scheduler does not have %s: run `muster apply`", racks.Fold(absent))
	}
	err = change(site, func(p *progress) error {
		testing := p.byMAC()
		for _, node := range nodes {
			if m := testing[node.MAC.String()]; m == nil {
				started = append(started, node)
			} else if m.Partner {
				return fmt.Errorf("%s is the other end of a network test; try again in a few minutes", node.Name)
			}
		}
		p.add(started, options, wait, false)
		return nil
	})
	return started, err
}

func (p *progress) add(nodes []*racks.Node, options racks.BurnInOptions, wait time.Duration, automatic bool) {
	if len(nodes) == 0 {
		return
	}
	r := &run{BurnInOptions: options, Seconds: int(options.Duration.Seconds()), Deadline: time.Now().Add(wait), Automatic: automatic}
	r.Tests = slices.DeleteFunc(slices.Clone(racks.BurnInTests), func(test string) bool { return !slices.Contains(options.Tests, test) })
	for _, node := range nodes {
		r.Members = append(r.Members, newMember(node))
	}
	p.Runs = append(p.Runs, r)
}

// Cancel stops the tests of those of the nodes that are in a burn-in, and gives them. What they have failed so far still counts.
func Cancel(ctx context.Context, site *racks.Site, nodes []*racks.Node) (cancelled []*racks.Node, err error) {
	err = change(site, func(p *progress) error {
		testing := p.byMAC()
		for _, node := range nodes {
			if m := testing[node.MAC.String()]; m != nil {
				m.stop("the burn-in was cancelled")
				cancelled = append(cancelled, node)
			}
		}
		_, err := advance(ctx, site, p)
		return err
	})
	return cancelled, err
}

// Advance does what is due in every burn-in. It says what each node in one is doing, by MAC.
func Advance(ctx context.Context, site *racks.Site) (doing map[string]string, err error) {
	doing = map[string]string{}
	return doing, change(site, func(p *progress) error {
		_, err := advance(ctx, site, p)
		for _, r := range p.Runs {
			for _, m := range r.Members {
				if !m.Partner {
					doing[m.MAC] = m.doing()
				}
			}
		}
		return err
	})
}

func (m *member) doing() string {
	switch {
	case m.Stopped != "":
		return "stopped: " + m.Stopped
	case m.Facts == nil:
		return "waiting: " + m.Waits
	case m.Job != nil:
		return "testing " + m.Job.Test
	case len(m.Links) > 0:
		return "testing " + network
	}
	return "waiting for the other nodes"
}
