package sge

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/racks"
	"muster/sge-port/units"
)

// A node stays drained throughout its burn-in, whose jobs run in a queue of their own.
// Only one user may enter that queue's project, which also tells `why` that the queue is of no use to other jobs.
const (
	// BurnInQueue is also the name of its project and of its access list.
	BurnInQueue = "muster-burn-in"
	burnInRule  = "burn_in"
)

// TmpDir is where all.q's jobs get their TMPDIR, as a burn-in's do.
func (c Cell) TmpDir(ctx context.Context) (string, error) {
	dump, err := c.Run(ctx, "qconf", "-sq", Queue)
	dir, _ := splitOverrides(parseObject(dump).get("tmpdir"))
	return dir, err
}

// SetBurnInQueue gives the queue just these nodes. With none, it removes the queue and all that goes with it.
func (c Cell) SetBurnInQueue(ctx context.Context, nodes []*racks.Node) error {
	queues, err := c.list(ctx, queueKind.list)
	if err != nil {
		return err
	}
	exists := slices.Contains(queues, BurnInQueue)
	if err := c.exemptFromUserCap(ctx, len(nodes) > 0); err != nil {
		return err
	}
	if len(nodes) == 0 {
		if exists {
			_, err = c.Run(ctx, "qconf", queueKind.delete, BurnInQueue)
		}
		// These two are harmless if they stay.
		_, _ = c.Run(ctx, "qconf", projectKind.delete, BurnInQueue)
		_, _ = c.Run(ctx, "qconf", accessListKind.delete, BurnInQueue)
		return err
	}
	queue, err := c.burnInQueue(ctx, nodes, slices.DeleteFunc(queues, func(name string) bool { return name == BurnInQueue }))
	if err != nil {
		return err
	} else if exists {
		return c.send(ctx, []upload{{"-Mq", BurnInQueue, queue.String()}})
	}
	// Each fails if its object is there already. After any other failure, adding the queue says what it lacks.
	_, _ = c.Run(ctx, "qconf", "-au", TestUser, BurnInQueue)
	_ = c.send(ctx, []upload{{projectKind.add, BurnInQueue, projectKind.blank.withAll(object{{"name", BurnInQueue}, {"acl", BurnInQueue}}).String()}})
	return c.send(ctx, []upload{{"-Aq", BurnInQueue, queue.String()}})
}

func (c Cell) burnInQueue(ctx context.Context, nodes []*racks.Node, others []string) (object, error) {
	blank, err := c.template(ctx, "-sq")
	if err != nil {
		return nil, err
	}
	tmpDir, err := c.TmpDir(ctx)
	most := slices.MaxFunc(nodes, func(a, b *racks.Node) int { return a.Slots() - b.Slots() }).Slots()
	return blank.withAll(object{
		{"qname", BurnInQueue}, {"hostlist", hostList(racks.Names(nodes))}, {"slots", strconv.Itoa(most)}, {"pe_list", "smp"},
		{"user_lists", BurnInQueue}, {"projects", BurnInQueue}, {"load_thresholds", "NONE"}, {"tmpdir", tmpDir},
		{"shell", "/bin/sh"}, {"shell_start_mode", "unix_behavior"},
		// A node that is resumed in the middle of a test takes no job until the test is stopped.
		{"subordinate_list", strings.Join(others, "=1,") + "=1"},
	}), err
}

// exemptFromUserCap lets more nodes be tested at once than scheduler.max_user_slots would.
func (c Cell) exemptFromUserCap(ctx context.Context, wanted bool) error {
	quotas, err := c.list(ctx, quotaKind.list)
	if err != nil || !slices.Contains(quotas, userQuota) {
		return err
	}
	live, err := c.dump(ctx, quotaKind, []string{userQuota})
	if err != nil {
		return err
	}
	quota := withRule(slices.Clone(live[userQuota]), burnInRule, "")
	first := slices.IndexFunc(quota, func(line attribute) bool { return line.name == "limit" })
	if first < 0 { // the site has dropped its cap meanwhile
		_, err := c.Run(ctx, "qconf", quotaKind.delete, userQuota)
		return err
	} else if wanted {
		quota = slices.Insert(quota, first, attribute{"limit", "name " + burnInRule + " queues " + BurnInQueue + " to slots=" + unboundedSlots})
	}
	if slices.Equal(quota, live[userQuota]) {
		return nil
	}
	return c.send(ctx, []upload{{"-Mrqs", userQuota, "{\n" + quota.String() + "}\n"}})
}

// SubmitBurnIn submits a script for all of a node's slots. -clear keeps the site's default memory limit off it.
func (c Cell) SubmitBurnIn(ctx context.Context, node *racks.Node, name, script string, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	said, err := c.SubmitTest(ctx, script, "-clear", "-N", name, "-P", BurnInQueue, "-q", BurnInQueue+"@"+node.Name,
		"-pe", "smp", strconv.Itoa(node.Slots()), "-l", "h_rt="+units.Clock(limit))
	if err != nil {
		return fmt.Errorf("qsub: %w: %s", err, said)
	}
	return nil
}
