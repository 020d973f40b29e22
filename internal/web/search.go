package web

import (
	"slices"
	"strings"
	"unicode"

	"muster/sge-port/story"
)

// A longer text is read only as a node set, since each word takes several passes over the nodes.
const (
	maxSearchWords = 16
	maxSearchBytes = 256
)

// search is what the text in the search box was taken for.
type search struct {
	Text     string
	NotASet  error     // nil if Text is a node set of the site, which needs no explaining
	Meanings []meaning // of the words that have one
	Others   []meaning // that those words have too
	Unknown  []string  // the words that have none
	Near     []string  // what they may be slips for
	nodes    []*Node
}

// meaning is one way to read a word.
type meaning struct {
	Label string
	Query string // the search that has only this meaning
	kind  string
	has   func(*Node) bool
}

// Failed says whether no word of the search has a meaning.
func (f search) Failed() bool { return f.NotASet != nil && len(f.Meanings) == 0 }

// IsJobNumber says whether the text may be meant for a job, which need not be in the queue.
func (f search) IsJobNumber() bool {
	_, _, err := story.ParseNumber(f.Text)
	return err == nil
}

// search finds the nodes that the text may mean. Words of one kind add up, and words of
// different kinds narrow each other: "rack1 rack2 drained" is the drained nodes of two racks.
func (s *Snapshot) search(text string) search {
	f := search{Text: text}
	if f.nodes, f.NotASet = s.nodesOfSet(text); f.NotASet == nil {
		return f
	}
	words := splitWords(strings.ToLower(text))
	if len(words) > maxSearchWords || len(text) > maxSearchBytes {
		return f
	}
	for len(words) > 0 {
		meanings, taken := s.readPhrase(words)
		if meanings != nil {
			f.Meanings, f.Others = append(f.Meanings, meanings[0]), append(f.Others, meanings[1:]...)
		} else if !slices.Contains(fillerWords, words[0]) {
			f.Unknown = append(f.Unknown, words[0])
		}
		words = words[taken:]
	}
	f.Near = s.nearMatches(f.Unknown)
	for _, node := range s.Nodes {
		if f.matches(node) {
			f.nodes = append(f.nodes, node)
		}
	}
	return f
}

var fillerWords = []string{"node", "nodes", "in", "of", "on", "and", "or", "the"}

func (f search) matches(node *Node) bool {
	for _, wanted := range f.Meanings {
		if !slices.ContainsFunc(f.Meanings, func(m meaning) bool { return m.kind == wanted.kind && m.has(node) }) {
			return false
		}
	}
	return len(f.Meanings) > 0
}

// Reading says how the words were read and combined.
func (f search) Reading() string {
	var kinds, parts []string
	for _, m := range f.Meanings {
		if i := slices.Index(kinds, m.kind); i >= 0 {
			parts[i] += " or " + m.Label
		} else {
			kinds, parts = append(kinds, m.kind), append(parts, m.Label)
		}
	}
	return strings.Join(parts, ", and ")
}

// readPhrase reads as many of the first words as make sense together, such as "rack 1" or a MAC with spaces.
func (s *Snapshot) readPhrase(words []string) (meanings []meaning, taken int) {
	const wordsOfAMAC = 6
	for taken = min(len(words), wordsOfAMAC); taken > 0; taken-- {
		if meanings = s.meanings(strings.Join(words[:taken], " ")); meanings != nil {
			return meanings, taken
		}
	}
	return nil, 1
}

// splitWords leaves the commas of a range such as n[1,3] alone.
func splitWords(text string) []string {
	inRange := false
	return strings.Fields(strings.Map(func(r rune) rune {
		inRange = r == '[' || inRange && r != ']'
		if !inRange && strings.ContainsRune(`,;"'`, r) || unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
}
