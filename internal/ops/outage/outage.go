// Package outage takes the whole cluster down in order, and brings it back.
package outage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"muster/internal/command"
	"muster/internal/nodestate"
	"muster/internal/ops/apply"
	"muster/internal/ops/boot"
	"muster/internal/ops/drain"
	"muster/internal/service"
	"muster/internal/state/machines"
	"muster/internal/state/poweroff"
	"muster/racks"
)

const holder = "outage"

// record lets either command be run again after it was cut short.
type record struct {
	WereOff  []string       `json:"were_off"` // these stay off afterwards
	Machines machines.Table `json:"machines,omitempty"`
}

// Check tells a lost list from an empty one.
func (r record) Check() error {
	if r.WereOff == nil {
		return errors.New("were_off is missing")
	}
	return r.Machines.Check()
}

// load gives the record under the machines' present names.
func load(site *racks.Site) (kept record, begun bool, err error) {
	begun, err = site.State.Outage().Read(&kept)
	if !begun || err != nil {
		return kept, begun, err
	}
	tracker, err := machines.Read(site)
	if err != nil {
		return kept, true, err
	}
	var off []*racks.Node
	for _, name := range kept.WereOff {
		if node := tracker.Find(kept.Machines.Of(name)); node != nil {
			off = append(off, node)
		}
	}
	// It is saved at once, since no apply refreshes the file while this command holds the lock.
	kept = recordOf(off)
	return kept, true, site.State.Outage().Write(kept)
}

func recordOf(off []*racks.Node) record { return record{racks.Names(off), machines.TableOf(off)} }

func (r record) wereOn(site *racks.Site) []*racks.Node {
	return slices.DeleteFunc(slices.Clone(site.Nodes), func(node *racks.Node) bool { return slices.Contains(r.WereOff, node.Name) })
}

// Start drains every node and gives jobs the grace to end. It then stops Nagios, shuts the nodes down,
// cuts their power and stops qmaster. Unless forced, it gives up if jobs are left.
func Start(ctx context.Context, options boot.Options, grace time.Duration, force bool) ([]boot.Result, error) {
	site := options.Site
	unlock, err := site.State.Outage().Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	kept, begun, err := load(site)
	if err != nil {
		return nil, err
	}
	if !begun {
		if err := drainAll(ctx, options, grace, force); err != nil {
			return nil, err
		}
		kept = recordOf(nodestate.Unpowered(ctx, options.Switch, site.Nodes))
		if err := errors.Join(ctx.Err(), site.State.Outage().Write(kept)); err != nil {
			return nil, err
		}
	}
	errNagios := stop(ctx, options, site.Services.Nagios, site.Platform.Nagios.Name)
	// A node that had no power before is not marked: it may have failed.
	wereOn := kept.wereOn(site)
	results := boot.RecordOff(site, wereOn, "outage", func() []boot.Result { return shutDown(ctx, options, wereOn) })
	return results, errors.Join(errNagios, stop(ctx, options, site.Services.Scheduler, site.Platform.Qmaster.Name))
}

// shutDown halts the nodes that are on, and then cuts the power of all.
func shutDown(ctx context.Context, options boot.Options, on []*racks.Node) (results []boot.Result) {
	options.Say("shutting the nodes down")
	storage, others := splitStorage(on)
	unresponsive := boot.Halt(ctx, options.Switch, others)
	if len(storage) > 0 {
		options.Say("shutting the storage nodes down")
		unresponsive = append(unresponsive, boot.Halt(ctx, options.Switch, storage)...)
	}
	options.Say("cutting the power")
	readings := options.Off(ctx, options.Site.Nodes)
	for _, node := range options.Site.Nodes {
		result := boot.Result{Node: node.Name, Err: readings[node.Name].Err}
		if !options.Reaches(node) && !slices.Contains(unresponsive, node) {
			result.Err = nil // it has turned itself off
		}
		results = append(results, result)
	}
	return results
}

// splitStorage sets apart the nodes that the others need while they boot and shut down.
func splitStorage(nodes []*racks.Node) (storage, others []*racks.Node) {
	return racks.WithRole(nodes, racks.Storage), slices.DeleteFunc(slices.Clone(nodes), func(node *racks.Node) bool { return node.Profile.Role == racks.Storage })
}

func drainAll(ctx context.Context, options boot.Options, grace time.Duration, force bool) error {
	site := options.Site
	listed, err := boot.CheckIdle(ctx, site, site.Nodes)
	if len(listed) > 0 {
		options.Say("draining every node")
		if errors.Is(err, boot.ErrBusy) && grace > 0 {
			options.Say("%v; waiting up to %s", err, grace)
		}
		if err = drain.Drain(ctx, site, listed, holder, "down for an outage"); err == nil {
			err = service.Await(ctx, grace, func(ctx context.Context) error { _, err := boot.CheckIdle(ctx, site, listed); return err })
		}
	}
	if err == nil {
		return nil
	} else if force && ctx.Err() == nil {
		options.Say("%v; going on by force", err)
		return nil
	}
	err = fmt.Errorf("%w; nothing was shut down: --grace waits for jobs, and --force ends them", err)
	if len(listed) > 0 {
		err = errors.Join(err, drain.Resume(context.WithoutCancel(ctx), site, listed, holder))
	}
	return err
}

func stop(ctx context.Context, options boot.Options, managed bool, daemon string) error {
	if _, down := command.Run(ctx, options.Site.Platform.Control("status", daemon)...); !managed || down != nil {
		return ctx.Err()
	}
	options.Say("stopping %s", daemon)
	_, err := command.Run(ctx, options.Site.Platform.Control("stop", daemon)...)
	if err != nil {
		return fmt.Errorf("%s did not stop: %w", daemon, err)
	}
	return nil
}

// End starts the head's daemons, boots the nodes that were on, and lets jobs run again.
func End(ctx context.Context, options boot.Options) ([]boot.Result, error) {
	site := options.Site
	unlock, err := site.State.Outage().Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	kept, _, err := load(site) // after an outage that nobody planned there is no record
	if err != nil {
		return nil, err
	}
	options.Say("starting the head's daemons")
	if _, err := apply.Apply(ctx, site.Dir, apply.Options{Changes: io.Discard}); err != nil {
		return nil, fmt.Errorf("the head is not ready, so no node was started:\n%w", err)
	}
	nodes := kept.wereOn(site)
	wired := slices.DeleteFunc(slices.Clone(nodes), func(node *racks.Node) bool { return !options.Reaches(node) })
	if err := options.Check(nodes); err != nil {
		options.Say("%v; switch them on by hand", err)
	}
	markErr := poweroff.Clear(site, nodes) // also of those that must be switched on by hand
	var results []boot.Result
	storage, others := splitStorage(wired)
	if len(storage) > 0 {
		first := options
		first.Wait = true
		options.Say("starting the storage nodes")
		results = boot.On(ctx, storage, first)
	}
	results = append(results, boot.On(ctx, others, options)...)
	if ctx.Err() != nil {
		return results, nil
	}
	if site.Services.Scheduler && len(site.Nodes) > 0 {
		if err := drain.Resume(ctx, site, site.Nodes, holder); err != nil {
			return results, err
		}
	}
	return results, errors.Join(markErr, site.State.Outage().Remove())
}
