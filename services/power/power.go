// Package power switches nodes: over IPMI with ipmitool, over Redfish with gofish,
// and through power controllers with powerman.
package power

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"muster/internal/service"
	"muster/racks"
)

// State is the position of a node's switch.
type State string

// The values of State.
const (
	On      State = "on"
	Off     State = "off"
	Unknown State = "unknown"
)

const (
	programsAtOnce = 64
	// redfishAtOnce is higher, since a Redfish BMC costs a socket and no process.
	redfishAtOnce = 512
	// settleLimit is how long a BMC may take to carry out what it has agreed to.
	settleLimit = 30 * time.Second
)

// ErrUnwired says that the site gives no way to switch a node.
var ErrUnwired = errors.New("no bmc or outlet in " + racks.NodesFile)

// Reading is what became known of one node. Err is set just when State is Unknown.
type Reading struct {
	State State
	Err   error
}

// Switch works the power of a site's nodes, through the BMC of those that have one.
type Switch struct {
	Site *racks.Site
	// Outlets bypasses the BMCs, which is the way to reset one that hangs.
	Outlets bool
}

// device is a BMC or a controller, with the plugs that are wanted of it.
type device interface {
	read(ctx context.Context) ([]State, error)
	set(ctx context.Context, state State) error
}

// unconfirmed is an error after which the order may still have been carried out.
type unconfirmed struct{ error }

// wiring is a device and the node on each of its plugs.
type wiring struct {
	device
	nodes []string
}

// UsesBMC says whether the node's own idea of its power can be read.
func (s Switch) UsesBMC(node *racks.Node) bool { return !s.Outlets && node.Power.BMC != "" }

// Reaches says whether there is a way to switch the node.
func (s Switch) Reaches(node *racks.Node) bool { return s.UsesBMC(node) || len(node.Power.Outlets) > 0 }

// Check refuses nodes that cannot be switched.
func (s Switch) Check(nodes []*racks.Node) error {
	unwired := slices.DeleteFunc(slices.Clone(nodes), s.Reaches)
	if len(unwired) == 0 {
		return nil
	} else if s.Outlets {
		return fmt.Errorf("%s: no outlet in %s", racks.Fold(unwired), racks.NodesFile)
	}
	return fmt.Errorf("%s: %w", racks.Fold(unwired), ErrUnwired)
}

func (s Switch) wire(nodes []*racks.Node) (all []wiring) {
	plugs, fed := map[string][]string{}, map[string][]string{}
	servers := map[string]*redfishServer{}
	for _, node := range nodes {
		if s.UsesBMC(node) && node.Power.HasRedfish() {
			all = append(all, wiring{newRedfish(s.Site, node, servers), []string{node.Name}})
		} else if s.UsesBMC(node) {
			all = append(all, wiring{ipmi{s.Site, node}, []string{node.Name}})
		} else {
			for _, outlet := range node.Power.Outlets {
				plugs[outlet.Controller] = append(plugs[outlet.Controller], outlet.Plug)
				fed[outlet.Controller] = append(fed[outlet.Controller], node.Name)
			}
		}
	}
	for name := range plugs {
		all = append(all, wiring{controller(s.Site, name, plugs[name]), fed[name]})
	}
	return all
}

// each runs ask on the nodes' devices. A node is on if any of its supplies is, and off only if all are.
func (s Switch) each(nodes []*racks.Node, ask func(device) ([]State, error)) map[string]Reading {
	readings := make(map[string]Reading, len(nodes))
	weight := map[State]int{Off: 1, On: 2, Unknown: 3}
	var mutex sync.Mutex
	var group sync.WaitGroup
	programs, sockets := make(chan struct{}, programsAtOnce), make(chan struct{}, redfishAtOnce)
	for _, wired := range s.wire(nodes) {
		group.Go(func() {
			slots := programs
			if system, isRedfish := wired.device.(*redfish); isRedfish {
				slots = sockets
				defer system.server.http.CloseIdleConnections()
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			states, err := ask(wired.device)
			mutex.Lock()
			defer mutex.Unlock()
			for i, name := range wired.nodes {
				reading := Reading{Unknown, err}
				if err == nil {
					reading.State = states[i]
				}
				if weight[reading.State] > weight[readings[name].State] {
					readings[name] = reading
				}
			}
		})
	}
	group.Wait()
	for _, node := range nodes {
		if !s.Reaches(node) {
			readings[node.Name] = Reading{Unknown, ErrUnwired}
		}
	}
	return readings
}

// Status reads the nodes' power, by name.
func (s Switch) Status(ctx context.Context, nodes []*racks.Node) map[string]Reading {
	return s.each(nodes, func(d device) ([]State, error) { return d.read(ctx) })
}

// turn trusts only what it reads back. Some BMCs refuse a switch to the state that they are in.
func (s Switch) turn(ctx context.Context, nodes []*racks.Node, want State) map[string]Reading {
	differs := func(state State) bool { return state != want }
	return s.each(nodes, func(d device) ([]State, error) {
		states, err := d.read(ctx)
		if err != nil || !slices.ContainsFunc(states, differs) {
			return states, err
		}
		setErr := d.set(ctx, want)
		if _, mayHaveWorked := errors.AsType[unconfirmed](setErr); setErr != nil && !mayHaveWorked {
			return nil, setErr
		}
		err = service.Await(ctx, settleLimit, func(ctx context.Context) (err error) {
			if states, err = d.read(ctx); err == nil && slices.ContainsFunc(states, differs) {
				err = cmp.Or(setErr, fmt.Errorf("the order was taken, but the power is not %s after %s", want, settleLimit))
			}
			return err
		})
		return states, err
	})
}

// Off cuts the nodes' power at once.
func (s Switch) Off(ctx context.Context, nodes []*racks.Node) map[string]Reading {
	return s.turn(ctx, nodes, Off)
}

// OnAtOnce powers one of Waves, for a caller that paces them itself.
func (s Switch) OnAtOnce(ctx context.Context, wave []*racks.Node) map[string]Reading {
	return s.turn(ctx, wave, On)
}

// On powers the nodes in Waves. If started is not nil, it hears of each wave.
func (s Switch) On(ctx context.Context, nodes []*racks.Node, started func(map[string]Reading)) map[string]Reading {
	readings := make(map[string]Reading, len(nodes))
	for i, wave := range Waves(nodes, s.Site.Power.Batch) {
		if i > 0 {
			select {
			case <-ctx.Done():
			case <-time.After(s.Site.Power.Stagger.Duration):
			}
		}
		turned := s.OnAtOnce(ctx, wave)
		maps.Copy(readings, turned)
		if started != nil {
			started(turned)
		}
	}
	return readings
}
