package nodeset

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// maxDigits is the longest run of digits that counts as a number.
const maxDigits = 18

// numberMark stands for a number in a name's pattern. Like ClusterShell's
// "%s" it sorts before every character of a host name, and no name can hold it.
const numberMark = " "

// Fold writes names as ClusterShell does, so that Expand gives them back.
// They may come in any order and more than once; none may hold white space,
// brackets, wildcards or operators.
func Fold(names []string) string {
	names = slices.Clone(names)
	slices.SortFunc(names, Compare)

	// Names that differ only in their numbers share a pattern.
	numbersOf := map[string]*[]string{}
	var pattern []byte
	var numbers []string
	for _, name := range slices.Compact(names) {
		pattern, numbers = splitNumbers(name, pattern[:0], numbers[:0])
		all := numbersOf[string(pattern)]
		if all == nil {
			all = new([]string)
			numbersOf[string(pattern)] = all
		}
		*all = append(*all, numbers...)
	}

	var terms []string
	for _, pattern := range slices.Sorted(maps.Keys(numbersOf)) {
		numbers := *numbersOf[pattern]
		if len(numbers) == 0 {
			terms = append(terms, pattern)
			continue
		}
		literals := strings.Split(pattern, numberMark)
		for _, b := range mergeBoxes(numbers, len(literals)-1) {
			var term strings.Builder
			for i, axis := range b.axes {
				term.WriteString(literals[i])
				writeRanges(&term, axis.numbers)
			}
			terms = append(terms, term.String()+literals[len(b.axes)])
		}
	}
	return strings.Join(terms, ",")
}

// splitNumbers appends a name's pattern and its numbers.
func splitNumbers(name string, pattern []byte, numbers []string) ([]byte, []string) {
	for at := 0; at < len(name); {
		end := digitsEnd(name, at)
		if end == at || end-at > maxDigits {
			end = max(end, at+1)
			pattern = append(pattern, name[at:end]...)
		} else {
			pattern, numbers = append(pattern, numberMark...), append(numbers, name[at:end])
		}
		at = end
	}
	return pattern, numbers
}

// writeRanges writes sorted numbers as 7 or [01-03,07].
func writeRanges(w *strings.Builder, numbers []string) {
	if len(numbers) == 1 {
		w.WriteString(numbers[0])
		return
	}
	separator := byte('[')
	for first := 0; first < len(numbers); {
		last := first
		for last+1 < len(numbers) && continues(numbers[first], numbers[last], numbers[last+1]) {
			last++
		}
		w.WriteByte(separator)
		w.WriteString(numbers[first])
		if last > first {
			w.WriteByte('-')
			w.WriteString(numbers[last])
		}
		first, separator = last+1, ','
	}
	w.WriteByte(']')
}

// continues reports whether next extends the range first-last.
func continues(first, last, next string) bool {
	if (isPadded(first) || isPadded(next)) && len(next) != len(first) {
		return false
	}
	// Neither can fail: both are digits, and at most maxDigits of them.
	a, _ := strconv.ParseUint(last, 10, 63)
	b, _ := strconv.ParseUint(next, 10, 63)
	return b == a+1
}
