package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"muster/racks/nodeset"
)

// Fact is something that like nodes have in common.
type Fact struct {
	Name string
	Text func(*Hardware) string
	// amount ranks two values that are equally common. Without it, or between equals, the text does.
	amount func(*Hardware) int64
}

// Facts are in the order of the table's columns.
var Facts = []Fact{
	{"cores", func(h *Hardware) string { return strconv.Itoa(h.Cores) }, nil},
	{"threads", func(h *Hardware) string { return strconv.Itoa(h.Threads) }, nil},
	{"memory", func(h *Hardware) string { return fmt.Sprintf("%.1f GiB", float64(h.nearMiB)/1024) }, func(h *Hardware) int64 { return h.nearMiB }},
	{"disks", describeDisks, diskBytes},
	{"links", describeLinks, linkMbits},
	{"firmware", describeFirmware, func(h *Hardware) int64 { return number(strings.ReplaceAll(h.FirmwareDate, "-", "")) }},
	modelFact,
	{"cpu", func(h *Hardware) string { return h.CPU }, func(h *Hardware) int64 { return int64(h.Cores) }},
}

var modelFact = Fact{"model", func(h *Hardware) string { return h.Model }, nil}

func (f Fact) compare(a, b *Hardware) int {
	if f.amount != nil && f.amount(a) != f.amount(b) {
		return cmp.Compare(f.amount(a), f.amount(b))
	}
	return nodeset.Compare(f.Text(a), f.Text(b))
}

func describeDisks(h *Hardware) string {
	var sizes []string
	for _, disk := range h.Disks {
		sizes = append(sizes, fmt.Sprintf("%.0f GB", float64(disk.Bytes)/1e9))
	}
	return counted(sizes)
}

func diskBytes(h *Hardware) (sum int64) {
	for _, disk := range h.Disks {
		sum += disk.Bytes
	}
	return sum
}

func describeLinks(h *Hardware) string {
	var speeds []string
	for _, link := range h.Links {
		speed := fmt.Sprintf("%gG", float64(link.Mbits)/1000)
		if link.Mbits < 1000 {
			speed = fmt.Sprintf("%dM", link.Mbits)
		}
		if link.HalfDuplex {
			speed += " half duplex"
		}
		speeds = append(speeds, speed)
	}
	return counted(speeds)
}

func linkMbits(h *Hardware) (sum int64) {
	for _, link := range h.Links {
		if sum += link.Mbits; link.HalfDuplex {
			sum -= link.Mbits / 2
		}
	}
	return sum
}

func describeFirmware(h *Hardware) string {
	if h.FirmwareDate == "" {
		return h.Firmware
	}
	return strings.TrimSpace(h.Firmware + " (" + h.FirmwareDate + ")")
}

// counted gives a list such as "480 GB + 2 x 960 GB", whatever the items' order.
func counted(items []string) string {
	counts := map[string]int{}
	for _, item := range items {
		counts[item]++
	}
	slices.SortFunc(items, nodeset.Compare)
	items = slices.Compact(items)
	for i, item := range items {
		if counts[item] > 1 {
			items[i] = fmt.Sprintf("%d x %s", counts[item], item)
		}
	}
	return strings.Join(items, " + ")
}

// levelMemory gives sizes that differ only by what firmware keeps the greatest of them.
func levelMemory(all []*Hardware) {
	slices.SortFunc(all, func(a, b *Hardware) int { return cmp.Compare(b.MemoryMiB, a.MemoryMiB) })
	var level int64
	for i, h := range all {
		// The gap is to the next larger size, so that no line is drawn through a run of near ones.
		if i == 0 || all[i-1].MemoryMiB-h.MemoryMiB > min(max(level/100, 128), 2048) {
			level = h.MemoryMiB
		}
		h.nearMiB = level
	}
}
