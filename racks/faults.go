package racks

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	maxFaults = 1000
	// maxFaultLength is in characters. A message may quote any amount of a file.
	maxFaultLength = 500
)

// Faults collects all that is wrong with a file, so that one round of editing can fix it.
type Faults struct {
	Count int
	first []lineFault
}

type lineFault struct {
	line    int
	message string
}

// Add takes an error that names its own place. line only sets the order.
func (f *Faults) Add(line int, err error) {
	if f.Count++; f.Count <= maxFaults {
		f.first = append(f.first, lineFault{line, fmt.Sprintf("%.*s", maxFaultLength, err)})
	}
}

// Err gives the faults, one a line, or nil if there are none.
func (f *Faults) Err() error {
	if f.Count == 0 {
		return nil
	}
	var lines []string
	if f.Count > 1 {
		lines = append(lines, fmt.Sprintf("found %d faults, and changed nothing:", f.Count))
	}
	slices.SortStableFunc(f.first, func(a, b lineFault) int { return a.line - b.line })
	for _, fault := range f.first {
		lines = append(lines, fault.message)
	}
	if f.Count > maxFaults {
		lines = append(lines, fmt.Sprintf("and %d more, past the limit of %d", f.Count-maxFaults, maxFaults))
	}
	return errors.New(strings.Join(lines, "\n"))
}
