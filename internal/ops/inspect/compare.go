package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"muster/racks/nodeset"
)

// Difference is one way in which a node is unlike its peers.
type Difference struct {
	Fact  string `json:"fact"`
	Value string `json:"value"`
	Usual string `json:"usual"`
	Peers string `json:"peers"` // the set of those that have the usual value
}

func (d Difference) String() string {
	return fmt.Sprintf("%s: %s, against %s on %s", d.Fact, cmp.Or(d.Value, "none"), cmp.Or(d.Usual, "none"), d.Peers)
}

// compare notes the differences among nodes that have been read.
func compare(nodes []*Node) {
	var all []*Hardware
	groups := map[string][]*Node{}
	for _, node := range nodes {
		all, groups[node.group] = append(all, node.Hardware), append(groups[node.group], node)
	}
	levelMemory(all)
	for _, group := range groups {
		if len(group) == 1 {
			continue
		}
		models := split(group, modelFact)
		for _, alike := range models {
			for _, node := range alike {
				node.Compared = true
			}
			if len(alike) == 1 {
				// All else follows from its being another machine.
				noteDifference(modelFact, alike, models[0])
				continue
			}
			for _, fact := range Facts {
				classes := split(alike, fact)
				for _, odd := range classes[1:] {
					noteDifference(fact, odd, classes[0])
				}
			}
		}
	}
}

// split sorts the nodes into classes by a fact. The usual class is first: the largest, or of those the one that has most.
func split(nodes []*Node, fact Fact) [][]*Node {
	classes := map[string][]*Node{}
	for _, node := range nodes {
		text := fact.Text(node.Hardware)
		classes[text] = append(classes[text], node)
	}
	return slices.SortedFunc(maps.Values(classes), func(a, b []*Node) int {
		return cmp.Or(cmp.Compare(len(b), len(a)), fact.compare(b[0].Hardware, a[0].Hardware))
	})
}

func noteDifference(fact Fact, odd, usual []*Node) {
	if odd[0] == usual[0] {
		return
	}
	difference := Difference{fact.Name, fact.Text(odd[0].Hardware), fact.Text(usual[0].Hardware), Fold(usual)}
	for _, node := range odd {
		node.Differences = append(node.Differences, difference)
	}
}

// Fold writes the nodes as one set.
func Fold(nodes []*Node) string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return nodeset.Fold(names)
}
