package plan

import (
	"fmt"
	"strings"
	"testing"
	"time"

	sge "muster/sge-port"
)

var now = time.Unix(1e9, 0)

// cluster has a node of 4 slots and 8 bytes for each letter: busy, idle, starting, asleep or halting. A capital's node has a GPU.
// They are named by their places, and have been as they are for an hour.
func cluster(letters string, needs ...sge.Need) Cluster {
	c, pool := Cluster{Now: now, Idle: 30 * time.Minute}, &sge.Pool{}
	for i, letter := range letters {
		node := Node{Name: fmt.Sprint(i), Kind: "plain", State: State(strings.Index("bisah", strings.ToLower(string(letter)))), Since: now.Add(-time.Hour), Slots: 4, Saves: true}
		if node.State == Busy {
			node.Used = 4
		}
		offer := sge.Offer{Node: node.Name, Slots: 4, Used: node.Used, Memory: 8}
		if letter < 'a' {
			node.Kind, node.Rank, offer.Total, offer.Free = "gpu", 1, gpu, gpu
		}
		c.Nodes, pool.Offers = append(c.Nodes, node), append(pool.Offers, offer)
	}
	for i, need := range needs {
		need.ID, need.Kind, need.Pool, need.Tasks, need.Slots = i+1, fmt.Sprint("kind", i), pool, max(need.Tasks, 1), max(need.Slots, 1)
		c.Demand.Needs = append(c.Demand.Needs, need)
	}
	c.Demand.Left = map[string]float64{"cap": 5, "licence": 2}
	return c
}

var gpu = map[string]float64{"gpu": 1}

func (d Decision) String() string {
	var woken []string
	for _, wake := range d.Wake {
		woken = append(woken, wake.Node)
	}
	return "+" + strings.Join(woken, "") + " -" + strings.Join(d.Sleep, "")
}

func with(c Cluster, change func(*Cluster)) Cluster {
	change(&c)
	return c
}

func TestDecisions(t *testing.T) {
	spares := func(count int) func(*Cluster) { return func(c *Cluster) { c.Spare = count } }
	for name, c := range map[string]struct {
		Cluster
		want string
	}{
		"idle nodes go off":              {cluster("bisa"), "+ -1"},
		"but not before their time":      {with(cluster("ii"), func(c *Cluster) { c.Nodes[0].Since = now.Add(-time.Minute) }), "+ -1"},
		"nor outside the set":            {with(cluster("ii"), func(c *Cluster) { c.Nodes[0].Saves = false }), "+ -1"},
		"nor if a job counts on them":    {cluster("iia", sge.Need{}), "+ -1"},
		"the spare is a plain node":      {with(cluster("Iii"), spares(1)), "+ -20"},
		"a starting spare is not warm":   {with(cluster("is"), spares(1)), "+ -"},
		"spares are made up":             {with(cluster("bsAaa"), spares(2)), "+3 -"},
		"but not from a node just off":   {with(cluster("a"), func(c *Cluster) { c.Spare, c.Nodes[0].Since = 1, now }), "+ -"},
		"nor for a small job":            {with(cluster("ia", sge.Need{}), spares(1)), "+ -"},
		"an upgrade stops all but jobs":  {with(cluster("Iaa", sge.Need{Slots: 8}), func(c *Cluster) { c.Spare, c.OnlyForJobs = 3, true }), "+1 -"},
		"a node that leaves the set":     {with(cluster("aa"), func(c *Cluster) { c.Nodes[1].Saves = false }), "+1 -"},
		"a plain job takes a plain node": {cluster("Aa", sge.Need{}), "+1 -"},
		"each GPU runs one task":         {cluster("aAAA", sge.Need{Tasks: 2, Resources: gpu}), "+12 -"},
		"memory counts":                  {cluster("aaaa", sge.Need{Tasks: 3, Memory: 5}), "+012 -"},
		"starting nodes count":           {cluster("saaa", sge.Need{Tasks: 9}), "+12 -"},
		"a wide job":                     {cluster("biaaa", sge.Need{Slots: 10}), "+23 -"},
		"waits for a halting node":       {cluster("iah", sge.Need{Slots: 12}), "+1 -"},
		"or gets enough to reserve":      {cluster("bbbiaa", sge.Need{Slots: 20}), "+4 -"},
		"a job for one node":             {cluster("aaa", sge.Need{Tasks: 2, Slots: 3, OnOneNode: true}), "+01 -"},
		"a cap is shared":                {cluster("aaaa", sge.Need{Tasks: 4, Caps: []string{"cap"}}, sge.Need{Tasks: 99, Caps: []string{"cap"}}), "+01 -"},
		"so is a licence":                {cluster("baaa", sge.Need{Tasks: 9, Slots: 4, Shared: map[string]float64{"licence": 1}}), "+12 -"},
		"an impossible job":              {cluster("iaa", sge.Need{Slots: 13}), "+ -0"},
		"a window is near":               {with(cluster("aa", sge.Need{Length: time.Hour}), func(c *Cluster) { c.Nodes[0].Closes = now.Add(time.Minute) }), "+1 -"},
	} {
		if got := Decide(c.Cluster).String(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAJobThatTheSchedulerPassesOver(t *testing.T) {
	var stalls Stalls
	decide := func(minute time.Duration, letters string, held int, want string) {
		t.Helper()
		c := cluster(letters, sge.Need{Tasks: 1000, Held: held})
		c.Now, c.Stalls = now.Add(minute*time.Minute), stalls
		decision := Decide(c)
		if stalls = decision.Stalls; decision.String() != want {
			t.Fatalf("in minute %d: got %s, want %s", minute, decision, want)
		}
	}
	decide(0, "biiiA", 4, "+4 -")
	decide(3, "biiiS", 4, "+ -")
	decide(4, "biiiI", 4, "+ -123") // it tries the other kind of node
	decide(8, "baaaI", 4, "+ -")
	decide(9, "baaaI", 4, "+ -") // and wakes no more
	decide(10, "baaaB", 8, "+123 -")
}
