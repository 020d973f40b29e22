// Package pkgversion orders the versions of FreeBSD packages as pkg-version(8) does.
package pkgversion

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Compare returns -1, 0 or 1 as the version a is older than, the same as, or newer than b.
// Each has the form VERSION[_REVISION][,EPOCH], and may start with "NAME-". Any text is a version.
func Compare(a, b string) int {
	x, y := parse(a), parse(b)
	return cmp.Or(
		cmp.Compare(x.epoch, y.epoch),
		comparePadded(x.parts, y.parts, func(p, q []component) int {
			return comparePadded(p, q, func(c, d component) int { return slices.Compare(c[:], d[:]) })
		}),
		cmp.Compare(x.revision, y.revision))
}

// comparePadded fills the shorter list with zeros, so that 10 equals 10.0.
func comparePadded[T any](a, b []T, compare func(T, T) int) int {
	length := max(len(a), len(b))
	return slices.CompareFunc(append(a, make([]T, length-len(a))...), append(b, make([]T, length-len(b))...), compare)
}

type version struct {
	epoch, revision uint64
	parts           [][]component // "+" separates parts
}

// component is a number, a letter's rank and a second number, as in 2p5.
type component [3]int64

const (
	absent   = -1 // a number that is left out sorts before 0
	wildcard = -2 // and "*" before that
)

var (
	componentPattern = regexp.MustCompile(`^([0-9]*)(?:([A-Za-z]+)([0-9]*))?[^0-9A-Za-z*]*`)
	counterPattern   = regexp.MustCompile(`^\s*\+?([0-9]*)`)

	// A stage always starts a component: 1.0rc1 is 1.0.rc1, which comes before 1.0.
	stages = []string{"alpha", "beta", "pl", "pre", "rc", "snap"}
)

func parse(text string) version {
	text = text[strings.LastIndexByte(text, '-')+1:]
	var v version
	if i := strings.LastIndexByte(text, ','); i > strings.LastIndexByte(text, '_') {
		v.epoch = counter(text[i+1:])
		text = text[:i]
	}
	if i := strings.LastIndexByte(text, '_'); i >= 0 {
		v.revision = counter(text[i+1:])
		text = text[:i]
	}
	for part := range strings.SplitSeq(text, "+") {
		v.parts = append(v.parts, components(part))
	}
	return v
}

func components(text string) []component {
	var list []component
	for text != "" {
		if text[0] == '*' {
			return append(list, component{wildcard})
		}
		match := componentPattern.FindStringSubmatch(text)
		first, word, second := match[1], strings.ToLower(match[2]), match[3]
		text = text[len(match[0]):]
		switch {
		case word == "":
			list = append(list, component{number(first)})
		case first != "" && slices.Contains(stages, word):
			list = append(list, component{number(first)}, component{absent, rank(word), number(second)})
		default:
			list = append(list, component{number(first), rank(word), number(second)})
		}
	}
	return list
}

// rank orders words by their first letter, after "pl".
func rank(word string) int64 {
	if word == "pl" {
		return 0
	}
	return int64(word[0])
}

func number(digits string) int64 {
	if digits == "" {
		return absent
	}
	n, _ := strconv.ParseInt(digits, 10, 64) // too large a number becomes the largest, as in pkg
	return n
}

func counter(text string) uint64 {
	n, _ := strconv.ParseUint(counterPattern.FindStringSubmatch(text)[1], 10, 64) // as above; no digits give 0
	return n
}
