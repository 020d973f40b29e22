// Package drain keeps new jobs off nodes, and remembers who asked and why.
// A node takes jobs again when its last hold is lifted, so the end of an
// upgrade never resumes a node that the admin drained.
package drain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"muster/internal/nodestate"
	"muster/internal/state/holds"
	"muster/racks"
	"muster/racks/nodeset"
	sge "muster/sge-port"
)

const maxReason = 200

// CheckReason accepts one short line of text.
func CheckReason(reason string) error {
	if strings.TrimSpace(reason) == "" || !utf8.ValidString(reason) || utf8.RuneCountInString(reason) > maxReason || strings.ContainsFunc(reason, unicode.IsControl) {
		return fmt.Errorf("a reason is one line of 1 to %d characters", maxReason)
	}
	return nil
}

// FitReason makes a reason of any text.
func FitReason(text string) string { return fmt.Sprintf("%.*s", maxReason, racks.OneLine(text)) }

// Drain disables every queue on the nodes; running jobs go on. Doing it again only changes the holder's reason.
func Drain(ctx context.Context, site *racks.Site, nodes []*racks.Node, holder, reason string) error {
	if err := CheckReason(reason); err != nil {
		return err
	}
	return change(ctx, site, nodes, func(byNode map[string]holds.List, queues map[string]nodestate.Queue, nodes []*racks.Node) error {
		now := time.Now().Truncate(time.Second)
		for _, node := range nodes {
			held := byNode[node.Name]
			if !queues[node.Name].Disabled {
				held = nil // qmod -e has overruled them
			} else if len(held) == 0 && holder != holds.Admin {
				held = holds.List{{Holder: holds.Admin, Reason: "disabled with qmod", Since: now}}
			}
			if !held.Has(holder) {
				held = append(held, holds.Hold{Holder: holder, Since: now})
			}
			held[slices.IndexFunc(held, func(hold holds.Hold) bool { return hold.Holder == holder })].Reason = reason
			byNode[node.Name] = held
		}
		// The reason is kept first and dropped last, so that a kill leaves no node drained without one.
		if err := holds.Save(site, byNode); err != nil {
			return err
		}
		return qmod(ctx, site, "-d", racks.Names(nodes))
	})
}

// Resume lifts the holder's hold, and enables the nodes that have no other.
// Admin also resumes a node that was disabled with qmod.
func Resume(ctx context.Context, site *racks.Site, nodes []*racks.Node, holder string) error {
	return lift(ctx, site, nodes, func(held holds.List) (holds.List, bool) {
		return held.Without(holder), holder == holds.Admin || held.Has(holder)
	})
}

// Release lifts every hold, whoever has it.
func Release(ctx context.Context, site *racks.Site, nodes []*racks.Node) error {
	return lift(ctx, site, nodes, func(holds.List) (holds.List, bool) { return nil, true })
}

func lift(ctx context.Context, site *racks.Site, nodes []*racks.Node, choose func(holds.List) (left holds.List, concerned bool)) error {
	return change(ctx, site, nodes, func(byNode map[string]holds.List, _ map[string]nodestate.Queue, nodes []*racks.Node) error {
		var free []string
		for _, node := range nodes {
			if left, concerned := choose(byNode[node.Name]); len(left) > 0 {
				byNode[node.Name] = left
			} else if concerned {
				delete(byNode, node.Name)
				free = append(free, node.Name)
			}
		}
		if err := qmod(ctx, site, "-e", free); err != nil {
			return err
		}
		return holds.Save(site, byNode)
	})
}

// change runs edit under the lock, once the scheduler is known to have all of the nodes. It leaves out login and storage nodes.
func change(ctx context.Context, site *racks.Site, nodes []*racks.Node, edit func(map[string]holds.List, map[string]nodestate.Queue, []*racks.Node) error) error {
	if !site.Services.Scheduler {
		return errors.New("the site has no scheduler (services.scheduler), so there is nothing to drain or resume")
	}
	dir := site.State.Holds().Dir()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	unlock, err := sge.CellOf(site).LockDir(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	byNode, err := holds.Read(site)
	if err != nil {
		return err
	}
	queues, err := nodestate.ReadQueues(ctx, site)
	if err != nil {
		return err
	}
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(node *racks.Node) bool { return !node.RunsJobs() && !queues[node.Name].Listed })
	absent := slices.DeleteFunc(racks.Names(nodes), func(name string) bool { return queues[name].Listed })
	if len(absent) > 0 {
		return fmt.Errorf("the scheduler does not have %s: run `muster apply`", nodeset.Fold(absent))
	}
	unsettled, err := sge.Unsettled(site, nodes)
	if err != nil {
		return err
	} else if len(unsettled) > 0 {
		return fmt.Errorf("the scheduler has yet to follow the renaming of %s: run `muster apply`", nodeset.Fold(unsettled))
	}
	return edit(byNode, queues, nodes)
}

func qmod(ctx context.Context, site *racks.Site, option string, names []string) error {
	instances := make([]string, len(names))
	for i, name := range names {
		instances[i] = "*@" + name
	}
	return sge.CellOf(site).Qmod(ctx, option, instances)
}
