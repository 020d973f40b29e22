package sge

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"muster/racks"
)

// rules is what the scheduler has of the site's queues, caps and locks. Any user can read it.
type rules struct {
	queues map[string]object
	quotas map[string]object
	locked []string
}

func (c Cell) rules(ctx context.Context) (r rules, _ error) {
	// read gives those of the names that the scheduler has, or with no names, all that it has.
	read := func(k kind, names ...string) (map[string]object, error) {
		present, err := c.list(ctx, k.list)
		if err != nil {
			return nil, err
		}
		return c.dump(ctx, k, slices.DeleteFunc(present, func(name string) bool { return len(names) > 0 && !slices.Contains(names, name) }))
	}
	var group errgroup.Group
	group.Go(func() (err error) { r.queues, err = read(queueKind); return err })
	group.Go(func() (err error) { r.quotas, err = read(quotaKind, projectQuota, userQuota); return err })
	group.Go(func() error {
		lists, err := read(accessListKind, lockedList)
		r.locked = members(lists[lockedList].get("entries"))
		return err
	})
	err := group.Wait()
	return r, err
}

// admitted narrows the queues to those that take the job's project and run time. If none does, it says why.
func (r rules) admitted(job request, queues []instance) (open []instance, cause string, text []string) {
	if len(queues) == 0 {
		return nil, "too-big", say("It can never start: no node matches its -q, -l hostname or -l arch.")
	}
	closed := map[string]bool{}
	open = slices.DeleteFunc(slices.Clone(queues), func(q instance) bool {
		list, overrides := splitOverrides(r.queues[q.queue()].get("projects"))
		projects := members(list)
		if len(projects) == 0 || len(overrides) > 0 || slices.Contains(projects, job.Project) {
			return false
		}
		closed[q.queue()+" is only for the project "+strings.Join(projects, " or ")] = true
		return true
	})
	if len(open) == 0 {
		return nil, "project", slices.Concat(say("It can never start: it is in %s.", projectOf(job)), firstFew(racks.SortedKeys(closed)),
			say("Submit it again with -P and a project of yours, or give it another queue with `qalter -q`."))
	}
	asked, longest := job.Asked.text("h_rt"), time.Duration(0)
	open = slices.DeleteFunc(open, func(q instance) bool {
		limit := duration(q.Resources.text("h_rt")) // 0 for INFINITY
		longest = max(longest, limit)
		return limit > 0 && (duration(asked) > limit || strings.EqualFold(asked, "INFINITY"))
	})
	if len(open) == 0 {
		return nil, "time-limit", say("It can never start: its -l h_rt is over %s, the longest that its queues allow.\n"+
			"Submit it again with less, or give it another queue with `qalter -q`.", clock(longest))
	}
	return open, "", nil
}

func projectOf(job request) string {
	if job.Project == "" {
		return "no project"
	}
	return "the project " + job.Project
}

var capRule = regexp.MustCompile(`^name (\S+) (?:users \{\*\}|projects (\S+)) to slots=([0-9]+)$`)

// limit gives the slots of one of muster's rules. Behind a rule of the admin's, only the scheduler can tell which applies.
func (r rules) limit(quota, name string) (slots int, found bool) {
	for _, line := range r.quotas[quota] {
		rule := capRule.FindStringSubmatch(line.value)
		switch {
		case line.name == "enabled" && !strings.EqualFold(line.value, "TRUE"), line.name == "limit" && rule == nil:
			return 0, false
		case rule != nil && cmp.Or(rule[2], rule[1]) == name:
			slots, _ = strconv.Atoi(rule[3])
			return slots, true
		}
	}
	return 0, false
}

// whyCapped finds a cap that the job would pass. It gives "too-big" if the job alone would.
func (r rules) whyCapped(job request, all []instance) (cause string, text []string) {
	for _, c := range []struct {
		cause, quota, rule, holder string
		counts                     func(request) bool
	}{
		{"user-cap", userQuota, eachUserRule, "one user", func(other request) bool { return other.Owner == job.Owner }},
		{"project-cap", projectQuota, job.Project, projectOf(job), func(other request) bool { return other.Project == job.Project }},
	} {
		limit, capped := r.limit(c.quota, c.rule)
		if !capped {
			continue
		}
		rule := fmt.Sprintf("it needs %s, and %s may hold %d at once.", count(job.Slots, "slot"), c.holder, limit)
		if job.Slots > limit {
			return "too-big", say("It can never start: %s\nSubmit it again with fewer.", rule)
		}
		held := 0
		for _, q := range all {
			for _, other := range q.Jobs {
				if c.counts(other) {
					held += other.Slots
				}
			}
		}
		if held+job.Slots > limit && cause == "" {
			cause, text = c.cause, say("It is over a cap: %s\nRunning jobs under that cap hold %d, so some must end first.", rule, held)
		}
	}
	return cause, text
}
