package webbase

import (
	"math"
	"strconv"
)

// Number writes a figure with three digits, or more if it is whole.
func Number(value float64) string {
	scale := 100.0
	if value >= 100 {
		scale = 1
	} else if value >= 10 {
		scale = 10
	}
	return strconv.FormatFloat(math.Round(value*scale)/scale, 'f', -1, 64)
}

// BinarySize writes bytes in the units in which memory and limits are typed.
func BinarySize(bytes int64) string {
	return size(float64(bytes), 1024, "bytes", "KiB", "MiB", "GiB", "TiB", "PiB")
}

// DecimalSize writes bytes in units that give a graph round numbers.
func DecimalSize(bytes float64) string { return size(bytes, 1000, "B", "kB", "MB", "GB", "TB", "PB") }

func size(count, step float64, units ...string) string {
	for ; count >= step && len(units) > 1; count /= step {
		units = units[1:]
	}
	return Number(count) + " " + units[0]
}
