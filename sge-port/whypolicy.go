package sge

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"muster/racks"
	"muster/sge-port/units"
)

// rules is what the scheduler has of the site's queues, caps and locks. Any user can read it.
type rules struct {
	queues       map[string]object
	quotas       map[string]object
	environments map[string]object
	scheduler    object
	locked       []string
}

var environmentKind = kind{noun: "parallel environment", list: "-spl", show: "-sp", blank: object{{"pe_name", ""}}}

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
	group.Go(func() (err error) { r.quotas, err = c.quotas(ctx, projectQuota, userQuota); return err })
	group.Go(func() (err error) { r.environments, err = read(environmentKind); return err })
	group.Go(func() error {
		dump, err := c.Run(ctx, "qconf", "-ssconf")
		r.scheduler = parseObject(dump)
		return err
	})
	group.Go(func() error {
		lists, err := read(accessListKind, lockedList)
		r.locked = members(lists[lockedList].get("entries"))
		return err
	})
	err := group.Wait()
	return r, err
}

// onOneNode says that all of the job's slots must be on one node.
func (r rules) onOneNode(job request) bool {
	return r.environments[job.Environment.Name].get("allocation_rule") == "$pe_slots"
}

// lists says that a queue's list has a name that matches, or may have on some node.
func (r rules) lists(queue, attribute, pattern string) (names []string, has bool) {
	list, overrides := splitOverrides(r.queues[queue].get(attribute))
	names = members(list)
	return names, len(overrides) > 0 || slices.ContainsFunc(names, func(name string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// admitted narrows the queues to those that take the job's project, environment and run time. If none does, it says why.
func (r rules) admitted(job request, queues []instance) (open []instance, refusal verdict) {
	closed, withEnvironment := map[string]string{}, map[string]bool{}
	for name := range r.queues {
		if projects, has := r.lists(name, "projects", job.Project); !has && len(projects) > 0 {
			closed[name] = name + " is only for the project " + strings.Join(projects, " or ")
		}
		_, withEnvironment[name] = r.lists(name, "pe_list", job.Environment.Name)
	}
	reasons := map[string]bool{}
	open = slices.DeleteFunc(slices.Clone(queues), func(q instance) bool {
		reasons[closed[q.queue()]] = true
		return closed[q.queue()] != ""
	})
	if len(open) == 0 {
		return nil, verdict{"project", slices.Concat(say("It can never start: it is in %s.", projectOf(job)), firstFew(racks.SortedKeys(reasons)),
			say("Submit it again with -P and a project of yours, or give it another queue with `qalter -q`."))}
	}
	if open = slices.DeleteFunc(open, func(q instance) bool { return job.Environment.Name != "" && !withEnvironment[q.queue()] }); len(open) == 0 {
		return nil, never("none of its queues has the parallel environment %s.\nSubmit it again with another -pe, or give it another queue with `qalter -q`.", job.Environment.Name)
	}
	longest := time.Duration(0)
	open = slices.DeleteFunc(open, func(q instance) bool {
		longest = max(longest, q.timeLimit())
		return job.outlasts(q.timeLimit())
	})
	if len(open) == 0 {
		return nil, verdict{"time-limit", say("It can never start: its -l h_rt is over %s, the longest that its queues allow.\n"+
			"Submit it again with less, or give it another queue with `qalter -q`.", units.Clock(longest))}
	}
	return open, verdict{}
}

// timeLimit is 0 if there is none.
func (i instance) timeLimit() time.Duration { return units.Duration(i.Resources.text("h_rt")) }

func (r request) outlasts(limit time.Duration) bool {
	asked := r.Asked.text("h_rt")
	return limit > 0 && (units.Duration(asked) > limit || strings.EqualFold(asked, "INFINITY"))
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
func (e *explainer) whyCapped(job request) (found verdict) {
	for _, c := range []struct {
		cause, quota, rule, holder string
		held                       int
	}{
		{"user-cap", userQuota, eachUserRule, "one user", e.heldByUser[job.Owner]},
		{"project-cap", projectQuota, job.Project, projectOf(job), e.heldByProject[job.Project]},
	} {
		limit, capped := e.rules.limit(c.quota, c.rule)
		if !capped {
			continue
		}
		rule := fmt.Sprintf("it needs %s, and %s may hold %d at once.", units.Count(job.Slots, "slot"), c.holder, limit)
		if job.Slots > limit {
			return never("%s\nSubmit it again with fewer.", rule)
		}
		if c.held+job.Slots > limit && found.cause == "" {
			found = verdict{c.cause, say("It is over a cap: %s\nRunning jobs under that cap hold %d, so some must end first.", rule, c.held)}
		}
	}
	return found
}
