package burnin

import (
	"cmp"
	"slices"

	"muster/racks"
)

// A slow end makes every test of it slow, so a node's figure is its best with any partner. Each node gets two partners.
// One that still looks slow then gets one that does not, since both of its own may have been slow.

const (
	mostRounds = 6
	// fewestEnds is how many nodes it takes to tell which end is slow.
	fewestEnds = 3
)

// link is one network test, as either end remembers it.
type link struct {
	With   string  `json:"with"`
	Figure float64 `json:"figure"` // 0 if it failed
	Detail string  `json:"detail,omitempty"`
}

func (m *member) bestLink() (best float64) {
	for _, l := range m.Links {
		best = max(best, l.Figure)
	}
	return best
}

func (m *member) hasMet(other *member) bool {
	return slices.ContainsFunc(m.Links, func(l link) bool { return l.With == other.Name })
}

func (r *run) byName() map[string]*member {
	members := make(map[string]*member, len(r.Members))
	for _, m := range r.Members {
		members[m.Name] = m
	}
	return members
}

// ends are the nodes that can run the network test.
func (r *run) ends() []*member {
	if !slices.Contains(r.Tests, network) {
		return nil
	}
	return slices.DeleteFunc(r.active(), func(m *member) bool { return m.Outcomes[network].Verdict != "" })
}

func (r *run) noteLink(sender *member, outcome Outcome) {
	other := r.Members[slices.IndexFunc(r.Members, func(m *member) bool { return m.Name == sender.Job.With })]
	sender.Links = append(sender.Links, link{other.Name, outcome.Figure, outcome.Detail})
	other.Links = append(other.Links, link{sender.Name, outcome.Figure, outcome.Detail})
	if outcome.Verdict != Passed { // or it would go on listening
		other.Job = nil
	}
}

// dropBrokenPairs ends each job whose other end has stopped.
func (r *run) dropBrokenPairs() {
	members := r.byName()
	for _, m := range r.Members {
		if m.Job != nil && m.Job.With != "" && members[m.Job.With].Stopped != "" {
			m.Job = nil
		}
	}
}

// borrow adds idle nodes to a run that has too few ends, and says whether it has.
func (p *pass) borrow(r *run) bool {
	ends := r.ends()
	if r.Borrowed || len(ends) == 0 || len(ends) >= fewestEnds {
		return false
	}
	testing, tested := p.byMAC(), p.node(ends[0])
	idle := slices.DeleteFunc(slices.Clone(p.site.Nodes), func(node *racks.Node) bool {
		host, listed := p.scheduler.Hosts[node.Name]
		return !listed || !node.RunsJobs() || !host.Flags.InService() || len(host.Jobs) > 0 || testing[node.MAC.String()] != nil
	})
	distance := func(node *racks.Node) int {
		apart := max(node.Rack-tested.Rack, tested.Rack-node.Rack)
		if node.Cores != tested.Cores || !slices.Equal(node.Groups, tested.Groups) {
			apart += 1 << 20
		}
		return apart
	}
	slices.SortStableFunc(idle, func(a, b *racks.Node) int { return distance(a) - distance(b) })
	for _, node := range idle[:min(len(idle), fewestEnds-len(ends))] {
		m := newMember(node)
		m.Partner, m.Waits = true, "it has yet to be drained"
		r.Members = append(r.Members, m)
	}
	r.Borrowed = true
	return len(idle) > 0
}

// planPairs plans a round of the network test, and says whether one was needed.
func (p *pass) planPairs(r *run) bool {
	pairs := r.nextPairs(p.peersOf(r, network))
	for _, pair := range pairs {
		for i, m := range pair {
			p.plan(r, m, network)
			m.Job.With, m.Job.Sends = pair[1-i].Name, i == 0
		}
	}
	r.Rounds++
	return len(pairs) > 0
}

// looksSound says that the node has had a link near the fastest of its class. The median would not do yet,
// since each slow node has also slowed two others.
func (r *run) looksSound(m *member, peers peers) bool {
	figures := peers[r.class(m.Facts, network)]
	return m.bestLink() > 0 && (len(figures) == 0 || !r.isSlow(network, m.bestLink(), slices.Max(figures)))
}

// nextPairs gives neighbours of like hardware to each other, which keeps most traffic within a rack's switch.
func (r *run) nextPairs(peers peers) (pairs [][2]*member) {
	if r.Rounds >= mostRounds {
		return nil
	}
	ends := r.ends()
	class, sound, taken := map[*member]string{}, map[string]bool{}, map[*member]bool{}
	for _, m := range ends {
		class[m], sound[m.Name] = r.class(m.Facts, network), r.looksSound(m, peers)
	}
	slices.SortStableFunc(ends, func(a, b *member) int { return cmp.Compare(class[a], class[b]) })
	needsMore := func(m *member) bool { return !m.Partner && len(m.Links) < fewestEnds-1 }
	needsSound := func(m *member) bool {
		return !m.Partner && !sound[m.Name] && !slices.ContainsFunc(m.Links, func(l link) bool { return sound[l.With] })
	}
	match := func(needs func(*member) bool, suits func(m, other *member) bool) {
		for i, m := range ends {
			for step := 1; step < len(ends) && !taken[m] && needs(m); step++ {
				if other := ends[(i+step)%len(ends)]; !taken[other] && !m.hasMet(other) && suits(m, other) {
					taken[m], taken[other], pairs = true, true, append(pairs, [2]*member{m, other})
				}
			}
		}
	}
	match(needsMore, func(m, other *member) bool { return class[m] == class[other] && needsMore(other) })
	match(needsSound, func(m, other *member) bool { return class[m] == class[other] && sound[other.Name] })
	match(needsMore, func(m, other *member) bool { return class[m] == class[other] })
	match(needsSound, func(_, other *member) bool { return sound[other.Name] })
	match(needsMore, func(_, _ *member) bool { return true })
	// Two borrowed nodes show what the network can do, if the one under test is slow with both.
	match(func(m *member) bool { return m.Partner }, func(_, other *member) bool { return other.Partner })
	return pairs
}

// networkOutcome is the node's, before it is compared with its peers.
func networkOutcome(m *member, members map[string]*member) Outcome {
	if best := m.bestLink(); best > 0 {
		return Outcome{Verdict: Passed, Figure: best}
	} else if len(m.Links) == 0 {
		return Outcome{Verdict: Skipped, Detail: "no other node was free to test with"}
	}
	for _, l := range m.Links {
		if members[l.With].bestLink() > 0 {
			return Outcome{Verdict: Failed, Detail: "no test with it worked, as with " + l.With + ": " + l.Detail}
		}
	}
	return Outcome{Verdict: Untested, Detail: "no test worked at either end, as with " + m.Links[0].With + ": " + m.Links[0].Detail}
}
