// Package units reads Grid Engine's sizes and times, and writes them for people.
package units

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

var multipliers = map[string]float64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}

// Amount reads a number or a size, in which k is 1000 and K is 1024. Other text, INFINITY too, is 0.
func Amount(text string) float64 {
	digits := strings.TrimRight(text, "kmgtKMGT")
	if digits == "" || digits[0] > '9' {
		return 0
	}
	number, _ := strconv.ParseFloat(digits, 64)
	return number * multipliers[text[len(digits):]]
}

// Duration reads seconds, H:M:S, or D:H:M:S. INFINITY is 0.
func Duration(text string) (total time.Duration) {
	parts := strings.Split(text, ":")
	for i, unit := range []time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour}[:min(len(parts), 4)] {
		total += time.Duration(min(Amount(parts[len(parts)-1-i])*float64(unit), float64(longest)))
	}
	return total
}

// longest keeps sums of times from overflowing.
const longest = 20 * 365 * 24 * time.Hour

// Clock writes H:MM:SS, as -l h_rt takes it.
func Clock(length time.Duration) string {
	seconds := int(length.Seconds())
	return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

// Span writes a length of time in its two largest units.
func Span(length time.Duration) string {
	seconds := max(int(length.Seconds()), 0)
	pair := func(large int, largeUnit string, small int, smallUnit string) string {
		if small == 0 {
			return fmt.Sprintf("%d %s", large, largeUnit)
		}
		return fmt.Sprintf("%d %s %d %s", large, largeUnit, small, smallUnit)
	}
	switch {
	case seconds < 60:
		return fmt.Sprintf("%d s", seconds)
	case seconds < 3600:
		return pair(seconds/60, "min", seconds%60, "s")
	case seconds < 48*3600:
		return pair(seconds/3600, "h", seconds/60%60, "min")
	}
	return pair(seconds/86400, "days", seconds/3600%24, "h")
}

// Size writes bytes as -l h_vmem takes them.
func Size(bytes float64) string {
	if bytes < 1<<30 {
		return fmt.Sprintf("%.0fM", bytes/(1<<20))
	}
	return fmt.Sprintf("%.1fG", bytes/(1<<30))
}

// Count writes a number with its noun.
func Count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", number, noun)
}
