package web

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"muster/racks"
	"muster/racks/nodeset"
)

const (
	maxNearMatches = 8
	maxNearWords   = 3 // each is compared with every node
)

var (
	padding    = regexp.MustCompile(`(^|\D)0+(\d)`)
	separators = strings.NewReplacer("-", "", "_", "", ":", "", ".", "")
)

func unpadded(text string) string { return padding.ReplaceAllString(text, "$1$2") }

// loosely is the same for r01n01, r1n1 and r01-n001.
func loosely(name string) string { return separators.Replace(unpadded(name)) }

func macDigits(text string) string { return separators.Replace(text) }

func (n *Node) macDigits() (macs []string) {
	for _, mac := range n.described.MACs() {
		macs = append(macs, hex.EncodeToString(mac[:]))
	}
	return macs
}

func (s *Snapshot) indexLooseNames() map[string][]*Node {
	index := make(map[string][]*Node, len(s.Nodes))
	for _, node := range s.Nodes {
		key := loosely(node.Name)
		index[key] = append(index[key], node)
	}
	return index
}

func foldNodes(nodes []*Node) string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return nodeset.Fold(names)
}

// nearMatches gives searches that the words may be slips for.
func (s *Snapshot) nearMatches(words []string) (matches []string) {
	for _, word := range words[:min(len(words), maxNearWords)] {
		for _, match := range s.nearestTo(strings.TrimPrefix(word, "@")) {
			if len(matches) < maxNearMatches && !slices.Contains(matches, match) {
				matches = append(matches, match)
			}
		}
	}
	return matches
}

// nearestTo allows one slip in a short word and two in a longer one, and keeps the matches with the fewest.
func (s *Snapshot) nearestTo(word string) (matches []string) {
	fewest := min(len(word)/3, 2)
	compare := func(typed, known, match string) {
		if max(len(typed)-len(known), len(known)-len(typed)) > fewest {
			return
		}
		if count := slips(typed, strings.ToLower(known)); count < fewest {
			fewest, matches = count, []string{match}
		} else if count == fewest && len(matches) < maxNearMatches && !slices.Contains(matches, match) {
			matches = append(matches, match)
		}
	}
	for _, state := range stateFilters {
		compare(word, state, state)
	}
	for _, image := range s.Images {
		compare(word, image.Name, image.Name)
	}
	for _, rack := range s.elevations {
		if name := racks.RackName(rack.Number); rack.Number != 0 {
			compare(word, name, name)
		}
	}
	digits := macDigits(word)
	for _, node := range s.Nodes {
		for _, known := range slices.Concat([]string{node.Name}, node.Groups) {
			compare(word, known, known)
		}
		compare(word, node.IP.String(), node.Name)
		for _, mac := range node.macDigits() {
			compare(digits, mac, node.Name)
		}
	}
	return matches
}

// slips counts the letters to add, drop, change or swap with their neighbour to make one word of the other.
func slips(a, b string) int {
	beforeLast, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		beforeLast, last, row = last, row, beforeLast
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(last[j], last[j+1], row[j]) + 1
			if a[i] == b[j] {
				row[j+1] = last[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], beforeLast[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
