package sge

import (
	"context"
	"slices"
	"strings"
)

// asleepGroup has the nodes that power saving would start for a job. It is kept in the scheduler, so that any user on any submit host can read it.
const asleepGroup = "@muster_asleep"

// SetAsleep replaces the group's members. With none, there is no group.
func (c Cell) SetAsleep(ctx context.Context, names []string) error {
	groups, err := c.list(ctx, "-shgrpl")
	if err != nil {
		return err
	}
	option := "-Ahgrp"
	if slices.Contains(groups, asleepGroup) {
		option = "-Mhgrp"
	}
	if len(names) > 0 {
		return c.send(ctx, []upload{{option, "group", object{{"group_name", asleepGroup}, {"hostlist", strings.Join(names, " ")}}.String()}})
	} else if option == "-Mhgrp" {
		_, err = c.Run(ctx, "qconf", "-dhgrp", asleepGroup)
	}
	return err
}

// readAsleep asks only if a queue is out of service.
func (e *explainer) readAsleep(ctx context.Context, c Cell) error {
	if !slices.ContainsFunc(e.Instances, func(q instance) bool { return !q.Flags.InService() }) {
		return nil
	}
	groups, err := c.list(ctx, "-shgrpl")
	if err != nil || !slices.Contains(groups, asleepGroup) {
		return err
	}
	dump, err := c.Run(ctx, "qconf", "-shgrp", asleepGroup)
	e.setAsleep(members(parseObject(dump).get("hostlist")))
	return err
}

// setAsleep notes the queues that would open if these nodes were started. A node is drained while it shuts down,
// so a closed queue stays closed only if the node has an open one.
func (e *explainer) setAsleep(names []string) {
	listed, partlyOpen := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		listed[shortName(name)] = true
	}
	for _, q := range e.Instances {
		partlyOpen[q.node()] = partlyOpen[q.node()] || !q.Flags.Closed()
	}
	e.asleep = map[string]bool{}
	for _, q := range e.Instances {
		if listed[q.node()] && !q.Flags.InService() && !q.Flags.Failed() && (!q.Flags.Closed() || !partlyOpen[q.node()]) {
			e.asleep[q.Name] = true
		}
	}
}

func (e *explainer) splitAsleep(queues []instance) (awake, asleep []instance) {
	if len(e.asleep) == 0 {
		return queues, nil
	}
	for _, q := range queues {
		if e.asleep[q.Name] {
			asleep = append(asleep, q)
		} else {
			awake = append(awake, q)
		}
	}
	return awake, asleep
}

// withAsleep gives the verdict that counts the nodes that can be started, where that differs from found.
func (e *explainer) withAsleep(job request, where *pool, capped, found verdict) verdict {
	if len(where.asleep) == 0 || found.cause == "" {
		return found
	}
	wider := *where
	wider.usable = slices.Concat(where.usable, where.asleep)
	if found = e.narrow(job, &wider, capped); found.cause != "" {
		return found
	}
	return verdict{"nodes-starting", say("Nodes were switched off to save power, and are being started for the jobs that wait.\nThat takes a few minutes.")}
}

// Grid Engine's load_formula sends a job to the least loaded node, and its negative to the most loaded that has room.
const (
	spreadFormula = "np_load_avg"
	packFormula   = "-np_load_avg"
)

// SetPacking has the scheduler fill busy nodes first, or stop that. It leaves a formula of the admin's own alone.
func (c Cell) SetPacking(ctx context.Context, pack bool) (changed bool, err error) {
	from, to := packFormula, spreadFormula
	if pack {
		from, to = to, from
	}
	dump, err := c.Run(ctx, "qconf", "-ssconf")
	settings := parseObject(dump)
	if err != nil || settings.get("load_formula") != from {
		return false, err
	}
	err = c.send(ctx, []upload{{"-Msconf", "scheduler", settings.with("load_formula", to).String()}})
	return err == nil, err
}
