package guard

import (
	"errors"
	"maps"

	"muster/internal/state"
	"muster/racks"
	sge "muster/sge-port"
)

// agreed is what a command was allowed to remove, and no apply has removed yet. The lock on the site guards it.
type agreed struct {
	Nodes map[string]bool `json:"nodes,omitempty"`
	Users map[string]bool `json:"users,omitempty"`
	Jobs  map[string]bool `json:"jobs,omitempty"` // given up with --force
}

func readAgreed(site *racks.Site) (agreed, error) {
	a := agreed{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	_, err := site.State.Removals().Read(&a)
	return a, err
}

func (a agreed) isEmpty() bool { return len(a.Nodes)+len(a.Users)+len(a.Jobs) == 0 }

func (a agreed) save(site *racks.Site) error {
	if a.isEmpty() {
		return site.State.Removals().Remove()
	}
	return site.State.Removals().Write(a)
}

func (a agreed) addNodes(c change) { maps.Copy(a.Nodes, c.removed) }

func (a agreed) addUsers(c change) { maps.Copy(a.Users, c.users) }

func (a agreed) addJobs(jobs []sge.Job) { maps.Copy(a.Jobs, specsOf(jobs)) }

func (a agreed) asChange() change { return change{removed: a.Nodes, users: a.Users} }

// keepOnly forgets what has been applied or put back, so that it excuses no later slip.
func (a agreed) keepOnly(pending change) {
	maps.DeleteFunc(a.Nodes, func(name string, _ bool) bool { return !pending.removed[name] })
	maps.DeleteFunc(a.Users, func(name string, _ bool) bool { return !pending.users[name] })
	if len(pending.nodes)+len(pending.users) == 0 {
		clear(a.Jobs)
	}
}

// keepUnfinished follows an apply. What it failed to remove stays agreed, so that the next one asks nothing.
func (r *review) keepUnfinished() error {
	if r.agreed.isEmpty() && len(r.change.removed)+len(r.change.users) == 0 {
		return nil
	}
	unlock, err := state.LockDir(r.site.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	// A command may have changed both the site and the record meanwhile.
	site, err := racks.Load(r.site.Dir)
	if err != nil {
		return err
	}
	now, errRecord := readAgreed(site)
	live, err := readInForce(site)
	if err := errors.Join(errRecord, err); err != nil {
		return err
	}
	now.addNodes(r.change)
	now.addUsers(r.change)
	now.keepOnly(live.compare(site))
	return now.save(site)
}
