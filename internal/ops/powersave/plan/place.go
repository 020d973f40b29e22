package plan

import (
	"maps"
	"slices"
	"time"

	sge "muster/sge-port"
)

// host is a node with what the jobs placed so far would take of it.
type host struct {
	Node
	place    int // in the order of use
	job      int // the first that needs it
	reserved bool
	taken    int
	booked   float64
	counted  map[string]float64
}

type offer struct {
	*sge.Offer
	host *host
}

// share is a task's slots on one node.
type share struct {
	offer
	slots int
}

// placer follows the scheduler through the waiting jobs, as if every node were on.
type placer struct {
	Cluster
	order  []*host
	byName map[string]*host
	pools  map[*sge.Pool][]offer
	left   map[string]float64
	stalls Stalls
}

func newPlacer(c Cluster) *placer {
	p := &placer{Cluster: c, byName: make(map[string]*host, len(c.Nodes)), pools: map[*sge.Pool][]offer{}, left: map[string]float64{}, stalls: Stalls{}}
	maps.Copy(p.left, c.Demand.Left)
	hosts := make([]host, len(c.Nodes))
	p.order = make([]*host, 0, len(hosts))
	for i, node := range c.Nodes {
		hosts[i].Node = node
		p.order, p.byName[node.Name] = append(p.order, &hosts[i]), &hosts[i]
	}
	inOrderOfUse(p.order)
	for place, h := range p.order {
		h.place = place
	}
	return p
}

// offersFor gives the job's nodes in the order of use, without those that close before it would end.
func (p *placer) offersFor(need *sge.Need) []offer {
	offers, known := p.pools[need.Pool]
	if !known {
		for i := range need.Pool.Offers {
			if h := p.byName[need.Pool.Offers[i].Node]; h != nil {
				offers = append(offers, offer{&need.Pool.Offers[i], h})
			}
		}
		slices.SortFunc(offers, func(a, b offer) int { return a.host.place - b.host.place })
		p.pools[need.Pool] = offers
	}
	return without(offers, func(o offer) bool { return !o.host.Closes.IsZero() && o.host.Closes.Sub(p.Now) < need.Length })
}

func without(offers []offer, drop func(offer) bool) []offer {
	if !slices.ContainsFunc(offers, drop) {
		return offers
	}
	return slices.DeleteFunc(slices.Clone(offers), drop)
}

func (p *placer) placeAll() {
	type shape struct {
		kind   string
		length time.Duration
	}
	blocked, chances := map[shape]bool{}, map[string]*chance{}
	for i := range p.Demand.Needs {
		need := &p.Demand.Needs[i]
		stall, first := p.Stalls[need.Kind], chances[need.Kind] == nil
		if first {
			chances[need.Kind] = &chance{need: need, watched: stall.Witness}
		}
		if blocked[shape{need.Kind, need.Length}] || stall.holds(need) && !first {
			continue
		}
		offers, tasks := p.offersFor(need), need.Tasks
		if stall.holds(need) {
			untried := without(offers, func(o offer) bool { return slices.Contains(stall.Passed, o.host.Kind) })
			if tasks = 1; fit(need, untried) != nil {
				offers = untried
			}
		}
		blocked[shape{need.Kind, need.Length}] = !p.placeTasks(need, tasks, offers, chances[need.Kind])
	}
	for kind, c := range chances {
		if stall := p.Stalls[kind].after(c, p.Now); stall.Witness != "" || stall.Passed != nil {
			p.stalls[kind] = stall
		}
	}
}

// placeTasks says whether the nodes had room for all the tasks that the caps allow.
func (p *placer) placeTasks(need *sge.Need, tasks int, all []offer, c *chance) bool {
	offers := all
	for range tasks {
		if slices.ContainsFunc(need.Caps, func(key string) bool { return p.left[key] < float64(need.Slots) }) {
			return true
		}
		// An array would otherwise pass the nodes that it has filled once for each task.
		for len(offers) > 0 && offers[0].room(need) == 0 {
			offers = offers[1:]
		}
		shares := fit(need, offers)
		if shares == nil || !covers(p.left, nil, need.Shared) {
			reserve(need, all)
			return false
		}
		p.take(need, shares)
		c.note(shares)
	}
	return true
}

func covers(have, taken, wanted map[string]float64) bool {
	for name, amount := range wanted {
		if have[name]-taken[name] < amount {
			return false
		}
	}
	return true
}

// room is how many slots the node has left for the job.
func (o offer) room(need *sge.Need) int {
	return o.Fitting(o.Slots-o.Used-o.host.taken, need.Memory, o.Booked+o.host.booked)
}

// fit finds room for one task now, or gives nil.
func fit(need *sge.Need, offers []offer) []share {
	return spread(need, offers, func(o offer) int { return o.room(need) }, func(o offer) bool { return covers(o.Free, o.host.counted, need.Resources) })
}

// spread takes all that each node gives until the task has its slots. Its first node must have its counted resources.
func spread(need *sge.Need, offers []offer, room func(offer) int, hasResources func(offer) bool) []share {
	first := slices.IndexFunc(offers, func(o offer) bool {
		slots := room(o)
		return slots > 0 && (slots >= need.Slots || !need.OnOneNode) && hasResources(o)
	})
	if first < 0 {
		return nil
	}
	shares := []share{{offers[first], min(room(offers[first]), need.Slots)}}
	missing := need.Slots - shares[0].slots
	for i := 0; i < len(offers) && missing > 0; i++ {
		if slots := min(room(offers[i]), missing); slots > 0 && i != first {
			shares, missing = append(shares, share{offers[i], slots}), missing-slots
		}
	}
	if missing > 0 {
		return nil
	}
	return shares
}

func (p *placer) take(need *sge.Need, shares []share) {
	for _, s := range shares {
		s.host.needFor(need)
		s.host.taken += s.slots
		s.host.booked += need.Memory * float64(s.slots)
	}
	for name, amount := range need.Resources {
		if shares[0].host.counted == nil {
			shares[0].host.counted = map[string]float64{}
		}
		shares[0].host.counted[name] += amount
	}
	for name, amount := range need.Shared {
		p.left[name] -= amount
	}
	for _, key := range need.Caps {
		p.left[key] -= float64(need.Slots)
	}
}

func (h *host) needFor(need *sge.Need) {
	if h.job == 0 {
		h.job = need.ID
	}
}

// reserve is for a job that must wait for others to end. The scheduler reserves only on nodes that are on, and without a
// reservation smaller jobs would pass it for ever. So enough must be on to hold it once they are empty.
func reserve(need *sge.Need, offers []offer) {
	shares := spread(need, offers, func(o offer) int { return o.Fitting(o.Slots, need.Memory, 0) }, func(o offer) bool { return covers(o.Total, nil, need.Resources) })
	for _, s := range shares {
		s.host.needFor(need)
		s.host.reserved = true
	}
	if len(shares) < 2 {
		return
	}
	// A job for several nodes gathers them as they fall idle.
	for _, o := range offers {
		if o.host.State == Idle {
			o.host.needFor(need)
		}
	}
}
