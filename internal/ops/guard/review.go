package guard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"muster/internal/state"
	"muster/racks"
	"muster/racks/nodeset"
	sge "muster/sge-port"
)

// A large part of the site is at least largeCount nodes that are also more than largePercent of it, or all of it.
const (
	largeCount   = 5
	largePercent = 25
)

// review is one change, with all that the rule needs to know about it.
type review struct {
	site      *racks.Site
	live      *inForce
	change    change
	agreed    agreed
	secrets   []string // those in use that would be replaced
	byCommand bool     // the command names every node that it would remove

	state   sge.State
	silence error // why the state is unknown
}

func newReview(site *racks.Site) (r *review, err error) {
	r = &review{site: site}
	if r.live, err = readInForce(site); err != nil {
		return nil, err
	}
	r.change = r.live.compare(site)
	if r.agreed, err = readAgreed(site); err != nil {
		return nil, err
	}
	r.secrets, err = replacedSecrets(site)
	return r, err
}

// includeStuckHosts adds the hosts that left the site earlier, but that a job kept in the scheduler.
func (r *review) includeStuckHosts() error {
	if !r.site.Services.Scheduler {
		return nil
	}
	hosts, err := sge.ManagedHosts(r.site)
	if errors.Is(err, state.ErrDamaged) { // the scheduler's service names it, and removes no host
		return nil
	}
	inSite := map[string]bool{}
	for _, node := range r.site.Nodes {
		inSite[node.Name] = true
	}
	for _, name := range hosts {
		if _, served := r.live.Nodes[name]; !served && !inSite[name] {
			r.change.nodes[name] = "remove " + name
		}
	}
	return err
}

// askForJobs leaves qmaster alone if no job could be hurt.
func (r *review) askForJobs(ctx context.Context) {
	if r.live.Scheduler && len(r.change.nodes)+len(r.change.users)+len(r.change.support) > 0 {
		r.state, r.silence = sge.CellOf(r.site).State(ctx)
	}
}

// changingHosts lists the scheduler's hosts on which no job may start during the apply.
func (r *review) changingHosts() []string {
	return slices.DeleteFunc(racks.SortedKeys(r.change.nodes), func(name string) bool { _, known := r.state.Hosts[name]; return !known })
}

// doomedJobs are those on nodes that change, and those of users who go.
func (r *review) doomedJobs() []sge.Job {
	jobs := r.jobsOn(racks.SortedKeys(r.change.nodes)...)
	return append(jobs, slices.DeleteFunc(r.state.Jobs(), func(job sge.Job) bool { return !r.change.users[job.Owner] })...)
}

func (r *review) jobsOn(nodes ...string) (jobs []sge.Job) {
	for _, name := range nodes {
		jobs = append(jobs, r.state.Hosts[name].Jobs...)
	}
	return jobs
}

// atStake leaves out the jobs that --force or qdel has given up already.
func (r *review) atStake(jobs []sge.Job) []sge.Job {
	return slices.DeleteFunc(jobs, func(job sge.Job) bool {
		return r.agreed.Jobs[job.Spec()] || r.agreed.Jobs[strconv.Itoa(job.ID)] || strings.Contains(job.State, "d")
	})
}

// harm is what a change would do that needs --force, and how to avoid it.
type harm struct{ effects, advice []string }

func (h *harm) add(advice, format string, args ...any) {
	h.effects = append(h.effects, fmt.Sprintf(format, args...))
	if !slices.Contains(h.advice, advice) {
		h.advice = append(h.advice, advice)
	}
}

func (h harm) refusal(override string) error {
	if len(h.effects) == 0 {
		return nil
	}
	return Refusal{h, override}
}

// harm is the rule.
func (r *review) harm() (h harm) {
	unasked := r.change.without(r.agreed.asChange())
	if count, total := len(unasked.removed), len(r.live.Nodes); r.isLarge(count) {
		advice := "Check that " + racks.NodesFile + " is whole."
		if r.byCommand {
			advice = "Check the set of nodes."
		}
		h.add(advice, "remove %d of the %d nodes: %s", count, total, nodeset.Fold(racks.SortedKeys(unasked.removed)))
	}
	wholeSettings := "Check that " + racks.SettingsFile + " is whole."
	if len(unasked.users) > 0 {
		h.add(wholeSettings, "delete the accounts of %s, which no `muster user remove` asked for", abridge(racks.SortedKeys(unasked.users)))
	}
	if len(r.secrets) > 0 {
		h.add(restoreAdvice(r.site), "%s", describeSecrets(r.secrets))
	}
	if r.silence != nil {
		h.add("`muster apply` starts a qmaster that is down, and `muster doctor` finds other faults.", "perhaps end jobs %s: cannot tell, since %v", r.places(), r.silence)
	}
	r.addNodeJobs(&h)
	byOwner := map[string][]sge.Job{}
	for _, job := range r.atStake(r.state.Jobs()) {
		if r.change.users[job.Owner] {
			byOwner[job.Owner] = append(byOwner[job.Owner], job)
		}
	}
	for _, name := range racks.SortedKeys(byOwner) {
		h.add(fmt.Sprintf("%s still has jobs: wait for them, or end them with `qdel -u %[1]s`.", name), "remove the user %s, and end %s", name, nameJobs(byOwner[name]))
	}
	for _, what := range racks.SortedKeys(r.change.support) {
		if jobs := r.atStake(r.jobsOn(r.change.support[what]...)); len(jobs) > 0 {
			h.add(wholeSettings, "%s, under the running %s", what, nameJobs(jobs))
		}
	}
	return h
}

func (r *review) isLarge(count int) bool {
	if count > 0 && len(r.change.removed) == len(r.live.Nodes) {
		return count > 1 || !r.byCommand
	}
	return count >= largeCount && count*100 > len(r.live.Nodes)*largePercent
}

// addNodeJobs gives the removed nodes one line between them, and each other node its own.
func (r *review) addNodeJobs(h *harm) {
	const advice = "`muster drain` keeps new jobs off a node, so that its jobs can end by themselves."
	var removed []string
	for _, name := range racks.SortedKeys(r.change.nodes) {
		if jobs := r.atStake(r.jobsOn(name)); len(jobs) > 0 && r.change.removed[name] {
			removed = append(removed, name)
		} else if len(jobs) > 0 {
			h.add(advice, "%s, and end %s", r.change.nodes[name], nameJobs(jobs))
		}
	}
	if len(removed) > 0 {
		h.add(advice, "remove %s, and end %s", nodeset.Fold(removed), nameJobs(r.atStake(r.jobsOn(removed...))))
	}
}

// places says where the change could hurt jobs.
func (r *review) places() string {
	var parts []string
	if len(r.change.nodes) > 0 {
		parts = append(parts, "on "+nodeset.Fold(racks.SortedKeys(r.change.nodes)))
	}
	if len(r.change.users) > 0 {
		parts = append(parts, "of "+abridge(racks.SortedKeys(r.change.users)))
	}
	for _, what := range racks.SortedKeys(r.change.support) {
		parts = append(parts, "if you "+what)
	}
	return strings.Join(parts, " and ")
}

func specsOf(jobs []sge.Job) map[string]bool {
	specs := map[string]bool{}
	for _, job := range jobs {
		specs[job.Spec()] = true
	}
	return specs
}

// nameJobs gives "job 7 of ada" or "jobs 7, 9.1 of ada, grace".
func nameJobs(jobs []sge.Job) string {
	owners := map[string]bool{}
	for _, job := range jobs {
		owners[job.Owner] = true
	}
	specs, noun := slices.SortedFunc(maps.Keys(specsOf(jobs)), nodeset.Compare), "job"
	if len(specs) > 1 {
		noun = "jobs"
	}
	return noun + " " + abridge(specs) + " of " + abridge(racks.SortedKeys(owners))
}

func abridge(names []string) string { return racks.Abridge(names, 20) }
