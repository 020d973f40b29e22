package upgrade

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

var errKilled = errors.New("killed")

// machine is a node of the model.
type machine struct {
	jobs           int
	drained, down  bool
	boots, runs    string // the image that it is set to boot, and the one that it runs
	rejectsNew     bool
	ending         func()
	roundsToReboot int
}

// model is a cluster under a steady stream of jobs, on which the upgrade is killed at random calls.
type model struct {
	t        *testing.T
	random   *rand.Rand
	machines map[string]*machine
	names    []string
	saved    []byte
	keep     int
	kills    int
	tried    bool // some node has passed the canary's job
}

// step makes a change, unless the upgrade is killed just before it. It may also be killed just after.
func (m *model) step(change func()) error {
	luck := m.random.IntN(40)
	if luck != 0 {
		change()
	}
	if luck < 2 {
		m.kills++
		return errKilled
	}
	return nil
}

func (m *model) each(nodes []*Node, change func(*machine)) error {
	return m.step(func() {
		for _, node := range nodes {
			change(m.machines[node.Name])
		}
		if serving := countServing(m.hosts()); serving < m.keep {
			m.t.Fatalf("%d nodes in service, but %d were promised", serving, m.keep)
		}
	})
}

func (m *model) hosts() map[string]host {
	hosts := map[string]host{}
	for name, n := range m.machines {
		hosts[name] = host{jobs: n.jobs, drained: n.drained, serving: !n.drained && !n.down}
	}
	return hosts
}

func (m *model) save(p *Progress) error {
	return m.step(func() { m.saved, _ = json.Marshal(p) })
}

func (m *model) look(context.Context) (map[string]host, error) {
	for _, name := range m.names {
		n := m.machines[name]
		if n.jobs > 0 && m.random.IntN(2) == 0 {
			n.jobs--
		}
		if !n.drained && n.jobs < 2 {
			n.jobs++
			if n.down || n.runs == "new" && !m.tried {
				m.t.Fatalf("a job went to %s, which is down or untried: %+v", name, n)
			}
		}
		n.roundsToReboot--
		if n.roundsToReboot == 0 && n.ending != nil {
			n.ending()
		}
	}
	return m.hosts(), nil
}

func (m *model) drain(_ context.Context, nodes []*Node, _ string) error {
	return m.each(nodes, func(n *machine) { n.drained = true })
}

func (m *model) resume(_ context.Context, nodes []*Node) error {
	return m.each(nodes, func(n *machine) { n.drained = false })
}

func (m *model) assign(_ context.Context, nodes []*Node, forward bool) error {
	return m.each(nodes, func(n *machine) { n.boots = map[bool]string{true: "new", false: "old"}[forward] })
}

func (m *model) adopt(context.Context) error { return m.step(func() {}) }

func (m *model) reboot(_ context.Context, nodes []*Node, _, canary bool, outcomes chan<- outcome) {
	for _, node := range nodes {
		n := m.machines[node.Name]
		if n.jobs > 0 || !n.drained {
			m.t.Fatalf("%s was rebooted in service: %+v", node.Name, n)
		}
		n.down, n.runs, n.roundsToReboot = true, n.boots, 1+m.random.IntN(4)
		n.ending = func() {
			n.down = n.runs == "new" && n.rejectsNew
			if n.down {
				outcomes <- outcome{node.Name, errors.New("no boot")}
				return
			}
			m.tried = m.tried || canary
			outcomes <- outcome{node.Name, nil}
		}
	}
}

// finish runs the upgrade again and again, from what it saved, until it has ended.
func (m *model) finish() *Progress {
	for {
		for _, n := range m.machines {
			n.ending = nil
		}
		p := &Progress{}
		if err := json.Unmarshal(m.saved, p); err != nil {
			m.t.Fatal(err)
		}
		if p.Ended() {
			return p
		}
		r := &roller{Progress: p, cluster: m, say: func(string, ...any) {}, stallLimit: 10 * time.Second}
		if err := r.run(m.t.Context()); err != nil && !errors.Is(err, errKilled) {
			m.t.Fatal(err)
		}
	}
}

func TestKilledUpgradesKeepEveryPromise(t *testing.T) {
	kills, ends := 0, map[Phase]int{}
	for seed := range uint64(300) {
		m := &model{t: t, random: rand.New(rand.NewPCG(seed, 0)), machines: map[string]*machine{}, keep: 6 + int(seed%4)}
		start, rejecting := &Progress{Image: "new", Phase: Canary, Canary: "n0", Keep: m.keep, MaxFailures: 1}, 0
		for i := range 10 {
			name, n := fmt.Sprint("n", i), &machine{boots: "old", runs: "old", rejectsNew: m.random.IntN(8) == 0}
			m.machines[name], m.names, start.Nodes = n, append(m.names, name), append(start.Nodes, &Node{Name: name, State: Waiting, From: "old"})
			if n.rejectsNew {
				rejecting++
			}
		}
		m.saved, _ = json.Marshal(start)
		end, want := m.finish(), Done
		if rejecting > 1 || m.machines["n0"].rejectsNew {
			want = RolledBack
		}
		if end.Phase != want {
			t.Fatalf("seed %d: %s, with %d nodes that fail", seed, end.Summary(), rejecting)
		}
		for name, n := range m.machines {
			if isNew := want == Done && !n.rejectsNew; n.drained || n.down || n.boots != n.runs || (n.runs == "new") != isNew {
				t.Fatalf("seed %d: %s, but %s is left as %+v", seed, end.Summary(), name, n)
			}
		}
		kills, ends[want] = kills+m.kills, ends[want]+1
	}
	t.Logf("%d kills; ends %v", kills, ends)
	if kills < 300 || len(ends) < 2 {
		t.Error("the model tries too little")
	}
}

func TestASilentClusterIsNotDrainedWhole(t *testing.T) {
	r := &roller{Progress: &Progress{Phase: Rolling, Keep: 3}}
	hosts := map[string]host{}
	for _, name := range []string{"n1", "n2", "n3", "n4"} {
		r.Nodes, hosts[name] = append(r.Nodes, &Node{Name: name, State: Waiting}), host{}
	}
	if chosen := Names(r.choose(hosts)); len(chosen) != 1 {
		t.Errorf("drains %q", chosen)
	}
}
