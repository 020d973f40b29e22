package nodeset

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
)

// A box is the product of its axes: r[1-2]n[1-4] has two axes and size 8.
// Boxes never overlap, so two that differ on one axis alone can be merged.
type box struct {
	axes []axis
	size int // 0 once merged into another box
}

// An axis is the set of numbers at one place in a name.
type axis struct {
	numbers  []string
	sum      uint64 // of the numbers' hashes, so it does not depend on their order
	unsorted bool
}

// mergeBoxes covers points, which are dimensions numbers each and in order,
// with boxes. It makes ClusterShell's choices: neighbours merge until none can,
// then any two boxes.
func mergeBoxes(points []string, dimensions int) []box {
	if dimensions == 1 {
		return []box{{axes: []axis{{numbers: points}}, size: len(points)}}
	}
	seed := maphash.MakeSeed()
	axes := make([]axis, len(points))
	for i, number := range points {
		axes[i] = axis{numbers: points[i : i+1 : i+1], sum: maphash.String(seed, number)}
	}
	boxes := make([]box, 0, len(points)/dimensions)
	for point := range slices.Chunk(axes, dimensions) {
		boxes = append(boxes, box{axes: point, size: 1})
	}
	for _, pass := range []func([]box){mergeNeighbours, mergeDistant} {
		for before := 0; before != len(boxes); {
			before = len(boxes)
			slices.SortFunc(boxes, compareBoxes)
			pass(boxes)
			boxes = slices.DeleteFunc(boxes, func(b box) bool { return b.size == 0 })
			for _, b := range boxes {
				for i := range b.axes {
					b.axes[i].sort()
				}
			}
		}
	}
	return boxes
}

// compareBoxes is ClusterShell's order: larger first, then by the axes' ends as text.
func compareBoxes(a, b box) int {
	if a.size != b.size {
		return cmp.Compare(b.size, a.size)
	}
	for i := range a.axes {
		x, y := a.axes[i].numbers, b.axes[i].numbers
		if len(x) != len(y) {
			return cmp.Compare(len(y), len(x))
		}
		if order := strings.Compare(x[0], y[0]); order != 0 {
			return order
		}
		if order := strings.Compare(x[len(x)-1], y[len(y)-1]); order != 0 {
			return order
		}
	}
	return 0
}

func mergeNeighbours(boxes []box) {
	for into, next := 0, 1; next < len(boxes); next++ {
		if !boxes[into].absorb(&boxes[next]) {
			into = next
		}
	}
}

// mergeDistant lets each box absorb, in order, every later box that it can.
// An index of the boxes by all axes but one saves trying every pair.
func mergeDistant(boxes []box) {
	alike := map[uint64][]int{}
	for i, b := range boxes {
		for free := range b.axes {
			key := b.hashWithout(free)
			alike[key] = append(alike[key], i)
		}
	}
	for i := range boxes {
		into := &boxes[i]
		for after := i; into.size > 0; {
			next := len(boxes)
			for free := range into.axes {
				candidates := alike[into.hashWithout(free)]
				at, _ := slices.BinarySearch(candidates, after+1)
				for at < len(candidates) && boxes[candidates[at]].size == 0 {
					at++
				}
				if at < len(candidates) {
					next = min(next, candidates[at])
				}
			}
			if next == len(boxes) {
				break
			}
			into.absorb(&boxes[next])
			after = next
		}
	}
}

func (b *box) hashWithout(free int) uint64 {
	hash := uint64(free)
	for i := range b.axes {
		if i != free {
			hash = hash*0x9e3779b97f4a7c15 + b.axes[i].sum
		}
	}
	return hash
}

// absorb merges other into b if they differ on one axis alone.
func (b *box) absorb(other *box) bool {
	var ours, theirs *axis
	for i := range b.axes {
		if !b.axes[i].equal(&other.axes[i]) {
			if ours != nil {
				return false
			}
			ours, theirs = &b.axes[i], &other.axes[i]
		}
	}
	ours.numbers = append(ours.numbers, theirs.numbers...)
	ours.sum += theirs.sum
	ours.unsorted = true
	b.size, other.size = b.size+other.size, 0
	return true
}

func (a *axis) equal(other *axis) bool {
	if a.sum != other.sum {
		return false
	}
	a.sort()
	other.sort()
	return slices.Equal(a.numbers, other.numbers)
}

func (a *axis) sort() {
	if a.unsorted {
		slices.SortFunc(a.numbers, Compare)
		a.unsorted = false
	}
}
